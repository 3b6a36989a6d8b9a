---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: apps.quickstart.example.com
spec:
  group: quickstart.example.com
  names:
    kind: App
    listKind: AppList
    plural: apps
    singular: app
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: App runs a container image, or what a Git repository builds.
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
            description: AppSpec is what should run.
            properties:
              image:
                description: Image is the container image to run.
                type: string
              maxSurge:
                anyOf:
                - type: integer
                - type: string
                description: MaxSurge is how many extra replicas may run during a
                  rollout.
                maximum: 2147483647
                minimum: 0
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be an integer or a percentage from 0% to 100%
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() && oldSelf.value() == self || type(self)
                    == int || self.matches(r'^([1-9]?\d|100)%$')
              port:
                anyOf:
                - type: integer
                - type: string
                description: Port is a port number, or the name of a well-known one.
                enum:
                - 80
                - 443
                - http
                - https
                x-kubernetes-int-or-string: true
              repository:
                description: Repository is the Git repository to build.
                type: string
                x-kubernetes-validations:
                - message: must be a URL with the scheme https and a host
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() && oldSelf.value() == self || self.matches(r'^((?i:http)[sS])://([!$-.\w:;=@~]*@)?([\w.~\pL\pM\pN-]+|\[[\da-fA-F:.]+\])(:\d*)?([/?#]|$)')
                - message: must be a URL with no control characters, and with two
                    hex digits after each %
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() && oldSelf.value() == self || self.matches(r'^([^%\p{Cc}]|%[\da-fA-F]{2})*$')
              source:
                description: Source says where the app comes from.
                enum:
                - Git
                - Image
                type: string
              storageClass:
                description: StorageClass is the class of the app's volume.
                type: string
              voters:
                description: Voters is how many replicas take part in elections.
                format: int32
                type: integer
                x-kubernetes-validations:
                - message: must be odd
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() && oldSelf.value() == self || self % 2
                    == 1
            required:
            - source
            type: object
            x-kubernetes-validations:
            - fieldPath: .image
              message: must be set when source is Image
              optionalOldSelf: true
              reason: FieldValueRequired
              rule: oldSelf.hasValue() || self.source != 'Image' || has(self.image)
            - fieldPath: .image
              message: must be set when source is Image
              reason: FieldValueRequired
              rule: '!has(oldSelf.image) && [self.?source.orValue('''')] == [oldSelf.?source.orValue('''')]
                || self.source != ''Image'' || has(self.image)'
            - fieldPath: .image
              message: must not be set unless source is Image
              optionalOldSelf: true
              reason: FieldValueForbidden
              rule: oldSelf.hasValue() || self.source == 'Image' || !has(self.image)
            - fieldPath: .image
              message: must not be set unless source is Image
              reason: FieldValueForbidden
              rule: has(oldSelf.image) && [self.?source.orValue('')] == [oldSelf.?source.orValue('')]
                || self.source == 'Image' || !has(self.image)
            - fieldPath: .repository
              message: must be set when source is Git
              optionalOldSelf: true
              reason: FieldValueRequired
              rule: oldSelf.hasValue() || self.source != 'Git' || has(self.repository)
            - fieldPath: .repository
              message: must be set when source is Git
              reason: FieldValueRequired
              rule: '!has(oldSelf.repository) && [self.?source.orValue('''')] == [oldSelf.?source.orValue('''')]
                || self.source != ''Git'' || has(self.repository)'
            - fieldPath: .repository
              message: must not be set unless source is Git
              optionalOldSelf: true
              reason: FieldValueForbidden
              rule: oldSelf.hasValue() || self.source == 'Git' || !has(self.repository)
            - fieldPath: .repository
              message: must not be set unless source is Git
              reason: FieldValueForbidden
              rule: has(oldSelf.repository) && [self.?source.orValue('')] == [oldSelf.?source.orValue('')]
                || self.source == 'Git' || !has(self.repository)
          status:
            description: AppStatus is what runs.
            properties:
              replicas:
                description: Replicas is how many replicas are ready.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.storageClass
          message: field is immutable
          reason: FieldValueForbidden
          rule: '[self.?spec.?storageClass.orValue('''')] == [oldSelf.?spec.?storageClass.orValue('''')]'
    served: true
    storage: true
    subresources:
      status: {}
