---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: stages.kwok.example.com
spec:
  group: kwok.example.com
  names:
    kind: Stage
    listKind: StageList
    plural: stages
    singular: stage
  scope: Cluster
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Stage is a step in the simulated life of a resource.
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
            description: StageSpec defines the specification for Stage.
            properties:
              delay:
                description: Delay means there is a delay in this stage.
                properties:
                  durationFrom:
                    description: |-
                      DurationFrom is the expression used to get the value.
                      If it is a time.Time type, getting the value will be minus time.Now() to get DurationMilliseconds
                      If it is a string type, the value get will be parsed by time.ParseDuration.
                    properties:
                      cel:
                        description: CEL is a Common Expression Language based expression
                          for value extraction
                        properties:
                          expression:
                            description: Expression represents the expression which
                              will be evaluated by CEL.
                            type: string
                        type: object
                      expressionFrom:
                        description: |-
                          ExpressionFrom is the expression used to get the value.

                          Deprecated: Use JQ instead.
                        type: string
                      jq:
                        description: JQ is a JSON Query based expression for value
                          extraction
                        properties:
                          expression:
                            description: Expression represents the expression which
                              will be evaluated by JQ.
                            type: string
                        type: object
                    type: object
                  durationMilliseconds:
                    description: |-
                      DurationMilliseconds indicates the stage delay time.
                      If JitterDurationMilliseconds is less than DurationMilliseconds, then JitterDurationMilliseconds is used.
                    format: int64
                    minimum: 0
                    type: integer
                  jitterDurationFrom:
                    description: |-
                      JitterDurationFrom is the expression used to get the value.
                      If it is a time.Time type, getting the value will be minus time.Now() to get JitterDurationMilliseconds
                      If it is a string type, the value get will be parsed by time.ParseDuration.
                    properties:
                      cel:
                        description: CEL is a Common Expression Language based expression
                          for value extraction
                        properties:
                          expression:
                            description: Expression represents the expression which
                              will be evaluated by CEL.
                            type: string
                        type: object
                      expressionFrom:
                        description: |-
                          ExpressionFrom is the expression used to get the value.

                          Deprecated: Use JQ instead.
                        type: string
                      jq:
                        description: JQ is a JSON Query based expression for value
                          extraction
                        properties:
                          expression:
                            description: Expression represents the expression which
                              will be evaluated by JQ.
                            type: string
                        type: object
                    type: object
                  jitterDurationMilliseconds:
                    description: |-
                      JitterDurationMilliseconds is the duration plus an additional amount chosen uniformly
                      at random from the interval between DurationMilliseconds and JitterDurationMilliseconds.
                    format: int64
                    minimum: 0
                    type: integer
                type: object
              immediateNextStage:
                description: ImmediateNextStage means that the next stage of matching
                  is performed immediately, without waiting for the Apiserver to push.
                type: boolean
              next:
                description: |-
                  Next indicates that this stage will be moved to.

                  Deprecated: Use Steps instead.
                properties:
                  delete:
                    description: Delete means that the resource will be deleted if
                      true.
                    type: boolean
                  event:
                    description: Event means that an event will be sent.
                    properties:
                      message:
                        description: Message is a human-readable description of the
                          status of this operation.
                        type: string
                      reason:
                        description: Reason is why the action was taken. It is human-readable.
                        type: string
                      type:
                        description: Type is the type of this event (Normal, Warning),
                          It is machine-readable.
                        type: string
                    type: object
                  finalizers:
                    description: Finalizers means that finalizers will be modified.
                    properties:
                      add:
                        description: Add means that the Finalizers will be added to
                          the resource.
                        items:
                          description: FinalizerItem  describes the one of the finalizers.
                          properties:
                            value:
                              description: Value is the value of the finalizer.
                              type: string
                          type: object
                        type: array
                      empty:
                        description: Empty means that the Finalizers for that resource
                          will be emptied.
                        type: boolean
                      remove:
                        description: Remove means that the Finalizers will be removed
                          from the resource.
                        items:
                          description: FinalizerItem  describes the one of the finalizers.
                          properties:
                            value:
                              description: Value is the value of the finalizer.
                              type: string
                          type: object
                        type: array
                    type: object
                  patches:
                    description: Patches means that the resource will be patched.
                    items:
                      description: StagePatch describes the patch for the resource.
                      properties:
                        impersonation:
                          description: |-
                            Impersonation indicates the impersonating configuration for client when patching status.
                            In most cases this will be empty, in which case the default client service account will be used.
                            When this is not empty, a corresponding rbac change is required to grant `impersonate` privilege.
                            The support for this field is not available in Pod and Node resources.
                          properties:
                            username:
                              description: Username the target username for the client
                                to impersonate
                              type: string
                          required:
                          - username
                          type: object
                        root:
                          description: Root indicates the root of the template calculated
                            by the patch.
                          type: string
                        subresource:
                          description: Subresource indicates the name of the subresource
                            that will be patched.
                          type: string
                        template:
                          description: Template indicates the template for modifying
                            the resource in the next.
                          type: string
                        type:
                          description: Type indicates the type of the patch.
                          enum:
                          - json
                          - merge
                          - strategic
                          type: string
                      type: object
                    type: array
                  statusPatchAs:
                    description: |-
                      StatusPatchAs indicates the impersonating configuration for client when patching status.
                      In most cases this will be empty, in which case the default client service account will be used.
                      When this is not empty, a corresponding rbac change is required to grant `impersonate` privilege.
                      The support for this field is not available in Pod and Node resources.

                      Deprecated: Use Patches instead.
                    properties:
                      username:
                        description: Username the target username for the client to
                          impersonate
                        type: string
                    required:
                    - username
                    type: object
                  statusSubresource:
                    default: status
                    description: |-
                      StatusSubresource indicates the name of the subresource that will be patched. The support for
                      this field is not available in Pod and Node resources.

                      Deprecated: Use Patches instead.
                    type: string
                  statusTemplate:
                    description: |-
                      StatusTemplate indicates the template for modifying the status of the resource in the next.

                      Deprecated: Use Patches instead.
                    type: string
                type: object
              resourceRef:
                description: ResourceRef specifies the Kind and version of the resource.
                properties:
                  apiGroup:
                    default: v1
                    description: APIGroup of the referent.
                    type: string
                  kind:
                    description: Kind of the referent.
                    type: string
                required:
                - kind
                type: object
              selector:
                description: Selector specifies the stags will be applied to the selected
                  resource.
                properties:
                  matchAnnotations:
                    additionalProperties:
                      type: string
                    description: |-
                      MatchAnnotations is a map of {key,value} pairs. A single {key,value} in the matchAnnotations
                      map is equivalent to an element of matchExpressions, whose key field is ".metadata.annotations[key]", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                  matchExpressions:
                    description: MatchExpressions is a list of label selector expressions.
                      The requirements are ANDed.
                    items:
                      allOf:
                      - anyOf:
                        - properties:
                            values:
                              maxItems: 0
                        - properties:
                            operator:
                              enum:
                              - In
                              - NotIn
                          required:
                          - operator
                      anyOf:
                      - properties:
                          values:
                            minItems: 1
                      - not:
                          properties:
                            operator:
                              enum:
                              - In
                              - NotIn
                          required:
                          - operator
                      description: MatchExpression is a resource selector expression
                        that must evaluate to true for a resource to be matched.
                      properties:
                        cel:
                          description: CEL is a Common Expression Language based selector
                            expression
                          properties:
                            expression:
                              description: Expression represents the expression which
                                will be evaluated by CEL.
                              type: string
                          type: object
                        jq:
                          allOf:
                          - anyOf:
                            - properties:
                                values:
                                  maxItems: 0
                            - properties:
                                operator:
                                  enum:
                                  - In
                                  - NotIn
                              required:
                              - operator
                          anyOf:
                          - properties:
                              values:
                                minItems: 1
                          - not:
                              properties:
                                operator:
                                  enum:
                                  - In
                                  - NotIn
                              required:
                              - operator
                          description: JQ is a JSON Query based selector expression
                          properties:
                            key:
                              description: Key represents the expression which will
                                be evaluated by JQ.
                              type: string
                            operator:
                              description: Represents a scope's relationship to a
                                set of values.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: |-
                                An array of string values.
                                If the operator is In, NotIn, Intersection or NotIntersection, the values array must be non-empty.
                                If the operator is Exists or DoesNotExist, the values array must be empty.
                              items:
                                type: string
                              type: array
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .values
                            message: must be set when operator is In or NotIn
                            reason: FieldValueRequired
                            rule: '!has(self.operator) || self.operator != ''In''
                              && self.operator != ''NotIn'' || has(self.values)'
                        key:
                          description: |-
                            Key represents the expression which will be evaluated by JQ.

                            Deprecated: Use JQ instead.
                          type: string
                        operator:
                          description: |-
                            Represents a scope's relationship to a set of values.

                            Deprecated: Use JQ instead.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: |-
                            An array of string values.
                            If the operator is In, NotIn, Intersection or NotIntersection, the values array must be non-empty.
                            If the operator is Exists or DoesNotExist, the values array must be empty.

                            Deprecated: Use JQ instead.
                          items:
                            type: string
                          type: array
                      type: object
                      x-kubernetes-validations:
                      - message: must have exactly one of cel, jq and key
                        rule: '(has(self.cel) ? 1 : 0) + (has(self.jq) ? 1 : 0) +
                          (has(self.key) ? 1 : 0) == 1'
                      - fieldPath: .operator
                        message: must be set when key is set
                        reason: FieldValueRequired
                        rule: '!(has(self.key) && self.key != '''') || has(self.operator)'
                      - fieldPath: .values
                        message: must be set when operator is In or NotIn
                        reason: FieldValueRequired
                        rule: '!has(self.operator) || self.operator != ''In'' && self.operator
                          != ''NotIn'' || has(self.values)'
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      MatchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is ".metadata.labels[key]", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
              steps:
                description: |-
                  Steps means that the stage will be moved to.
                  Each step can define an event, patch, finalizer modification, or deletion action.
                  Steps are executed in order when the stage is applied.
                items:
                  description: StageStep describes the next step of the stage.
                  properties:
                    apply:
                      description: Apply means that a resource will be applied.
                      properties:
                        impersonation:
                          description: |-
                            Impersonation indicates the impersonating configuration for client when applying.
                            In most cases this will be empty, in which case the default client service account will be used.
                            When this is not empty, a corresponding rbac change is required to grant `impersonate` privilege.
                            The support for this field is not available in Pod and Node resources.
                          properties:
                            username:
                              description: Username the target username for the client
                                to impersonate
                              type: string
                          required:
                          - username
                          type: object
                        subresource:
                          description: |-
                            Subresource indicates the name of the subresource that will be applied.
                            When set, the target resource must already exist. The apply will perform
                            a subresource update (e.g. "status") rather than a full create/update.
                          type: string
                        template:
                          description: Template indicates the template for applying
                            a resource in the next.
                          type: string
                        type:
                          description: |-
                            Type indicates the type of the patch used when updating an existing resource.
                            Defaults to apply (server-side apply) when omitted.
                          enum:
                          - apply
                          - merge
                          - strategic
                          type: string
                      type: object
                    delete:
                      description: Delete means that the resource will be deleted
                        if true.
                      type: boolean
                    event:
                      description: Event means that an event will be sent.
                      properties:
                        message:
                          description: Message is a human-readable description of
                            the status of this operation.
                          type: string
                        reason:
                          description: Reason is why the action was taken. It is human-readable.
                          type: string
                        type:
                          description: Type is the type of this event (Normal, Warning),
                            It is machine-readable.
                          type: string
                      type: object
                    finalizers:
                      description: Finalizers means that finalizers will be modified.
                      properties:
                        add:
                          description: Add means that the Finalizers will be added
                            to the resource.
                          items:
                            description: FinalizerItem  describes the one of the finalizers.
                            properties:
                              value:
                                description: Value is the value of the finalizer.
                                type: string
                            type: object
                          type: array
                        empty:
                          description: Empty means that the Finalizers for that resource
                            will be emptied.
                          type: boolean
                        remove:
                          description: Remove means that the Finalizers will be removed
                            from the resource.
                          items:
                            description: FinalizerItem  describes the one of the finalizers.
                            properties:
                              value:
                                description: Value is the value of the finalizer.
                                type: string
                            type: object
                          type: array
                      type: object
                    patch:
                      description: Patch means that the resource will be patched.
                      properties:
                        impersonation:
                          description: |-
                            Impersonation indicates the impersonating configuration for client when patching status.
                            In most cases this will be empty, in which case the default client service account will be used.
                            When this is not empty, a corresponding rbac change is required to grant `impersonate` privilege.
                            The support for this field is not available in Pod and Node resources.
                          properties:
                            username:
                              description: Username the target username for the client
                                to impersonate
                              type: string
                          required:
                          - username
                          type: object
                        root:
                          description: Root indicates the root of the template calculated
                            by the patch.
                          type: string
                        subresource:
                          description: Subresource indicates the name of the subresource
                            that will be patched.
                          type: string
                        template:
                          description: Template indicates the template for modifying
                            the resource in the next.
                          type: string
                        type:
                          description: Type indicates the type of the patch.
                          enum:
                          - json
                          - merge
                          - strategic
                          type: string
                      type: object
                  type: object
                  x-kubernetes-validations:
                  - message: must have at least one of apply, delete, event, finalizers
                      and patch (false, 0 and empty values do not count)
                    rule: has(self.apply) || has(self.delete) && self.delete || has(self.event)
                      || has(self.finalizers) || has(self.patch)
                type: array
              weight:
                default: 0
                description: |-
                  Weight means when multiple stages share the same ResourceRef and Selector,
                  a random stage will be matched as the next stage based on the weight.
                minimum: 0
                type: integer
              weightFrom:
                description: |-
                  WeightFrom means is the expression used to get the value.
                  If it is a number type, convert to int.
                  If it is a string type, the value get will be parsed by strconv.ParseInt.
                properties:
                  cel:
                    description: CEL is a Common Expression Language based expression
                      for value extraction
                    properties:
                      expression:
                        description: Expression represents the expression which will
                          be evaluated by CEL.
                        type: string
                    type: object
                  expressionFrom:
                    description: |-
                      ExpressionFrom is the expression used to get the value.

                      Deprecated: Use JQ instead.
                    type: string
                  jq:
                    description: JQ is a JSON Query based expression for value extraction
                    properties:
                      expression:
                        description: Expression represents the expression which will
                          be evaluated by JQ.
                        type: string
                    type: object
                type: object
            required:
            - resourceRef
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
