---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clusterportforwards.kwok.example.com
spec:
  group: kwok.example.com
  names:
    kind: ClusterPortForward
    listKind: ClusterPortForwardList
    plural: clusterportforwards
    singular: clusterportforward
  scope: Cluster
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: ClusterPortForward says where the forwarded ports of simulated
          pods lead.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: ClusterPortForwardSpec holds spec for cluster port forward.
            properties:
              forwards:
                description: Forwards is a list of forwards to configure.
                items:
                  description: Forward holds information how to forward based on ports.
                  properties:
                    command:
                      description: |-
                        Command is the command to run to forward with stdin/stdout.
                        if set, Target will be ignored.
                      items:
                        type: string
                      type: array
                    ports:
                      description: |-
                        Ports is a list of ports to forward.
                        if not set, all ports will be forwarded.
                      items:
                        format: int32
                        maximum: 65535
                        minimum: 1
                        type: integer
                      type: array
                    target:
                      description: Target is the target to forward to.
                      properties:
                        address:
                          description: Address is the address to forward to.
                          minLength: 1
                          type: string
                        port:
                          description: Port is the port to forward to.
                          format: int32
                          maximum: 65535
                          minimum: 1
                          type: integer
                      required:
                      - address
                      - port
                      type: object
                  type: object
                  x-kubernetes-validations:
                  - message: must have at least one of target and command (false,
                      0 and empty values do not count)
                    rule: has(self.target) || has(self.command) && size(self.command)
                      != 0
                type: array
              selector:
                description: Selector is a selector to filter pods to configure.
                properties:
                  matchNames:
                    description: |-
                      MatchNames is a list of names to match.
                      if not set, all names will be matched.
                    items:
                      type: string
                    type: array
                  matchNamespaces:
                    description: |-
                      MatchNamespaces is a list of namespaces to match.
                      if not set, all namespaces will be matched.
                    items:
                      type: string
                    type: array
                type: object
            required:
            - forwards
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
