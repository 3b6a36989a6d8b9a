apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds/policies.example.com_databases.yaml
  - crds/policies.example.com_databases.policy.yaml
