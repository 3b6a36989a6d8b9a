---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  annotations:
    crdcel/crd: databases.policies.example.com
  name: databases.policies.example.com.v1.deny
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Exact
    resourceRules:
    - apiGroups:
      - policies.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - databases
  validations:
  - expression: 'oldObject == null ? object.metadata.?labels[?''example.com/team''].hasValue()
      : object.?metadata.?labels[?''example.com/team''].hasValue() == oldObject.?metadata.?labels[?''example.com/team''].hasValue()
      || object.metadata.?labels[?''example.com/team''].hasValue()'
    message: 'metadata.labels[example.com/team]: must be set'
    reason: Invalid
  - expression: oldObject == null || !oldObject.?metadata.?annotations[?'example.com/owner'].hasValue()
      || [object.?metadata.?annotations[?'example.com/owner']] == [oldObject.?metadata.?annotations[?'example.com/owner']]
    message: 'metadata.annotations[example.com/owner]: field is immutable once set'
    reason: Invalid
  - expression: oldObject != null || !('namespace' in object.metadata) || !object.metadata['namespace'].startsWith('kube-')
    message: 'metadata.namespace: must not start with "kube-"'
    reason: Invalid
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  annotations:
    crdcel/crd: databases.policies.example.com
  name: databases.policies.example.com.v1.deny
spec:
  policyName: databases.policies.example.com.v1.deny
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  annotations:
    crdcel/crd: databases.policies.example.com
  name: databases.policies.example.com.v1.warn
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Exact
    resourceRules:
    - apiGroups:
      - policies.example.com
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - databases
  validations:
  - expression: '!has(object.spec.instances)'
    message: 'spec.instances: is deprecated: use replicas.'
  - expression: '!has(object.spec.replicas) || object.spec.replicas <= 9'
    message: 'spec.replicas: must be at most 9'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  annotations:
    crdcel/crd: databases.policies.example.com
  name: databases.policies.example.com.v1.warn
spec:
  policyName: databases.policies.example.com.v1.warn
  validationActions:
  - Warn
