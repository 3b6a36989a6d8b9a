---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: metrics.kwok.example.com
spec:
  group: kwok.example.com
  names:
    kind: Metric
    listKind: MetricList
    plural: metrics
    singular: metric
  scope: Cluster
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Metric describes simulated metrics.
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
            description: MetricSpec holds spec for metrics.
            properties:
              metrics:
                description: Metrics is a list of metric configurations.
                items:
                  description: MetricConfig provides metric configuration to a single
                    metric
                  properties:
                    buckets:
                      description: Buckets is a list of buckets for a histogram metric.
                      items:
                        description: MetricBucket is a single bucket for a metric.
                        properties:
                          hidden:
                            description: |-
                              Hidden is means that this bucket not shown in the metric.
                              but value will be calculated and cumulative into the next bucket.
                            type: boolean
                          le:
                            description: Le is less-than or equal.
                            minimum: 0
                            type: number
                          value:
                            description: Value is a CEL expression.
                            type: string
                        required:
                        - le
                        - value
                        type: object
                      type: array
                      x-kubernetes-list-map-keys:
                      - le
                      x-kubernetes-list-type: map
                    dimension:
                      default: node
                      description: Dimension is a dimension of the metric.
                      type: string
                    help:
                      description: Help provides information about this metric.
                      type: string
                    kind:
                      description: Kind is kind of metric
                      enum:
                      - counter
                      - gauge
                      - histogram
                      type: string
                    labels:
                      description: Labels are metric labels.
                      items:
                        description: MetricLabel holds label name and the value of
                          the label.
                        properties:
                          name:
                            description: Name is a label name.
                            minLength: 1
                            type: string
                          value:
                            description: Value is a CEL expression.
                            minLength: 1
                            type: string
                        required:
                        - name
                        - value
                        type: object
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    name:
                      description: Name is the fully-qualified name of the metric.
                      minLength: 1
                      type: string
                    value:
                      description: Value is a CEL expression.
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                type: array
              path:
                description: Path is a restful service path.
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: must start with "/metrics"
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() && oldSelf.value() == self || self.startsWith('/metrics')
            required:
            - metrics
            - path
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
