---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: nodefeaturerules.nfd.example.com
spec:
  group: nfd.example.com
  names:
    kind: NodeFeatureRule
    listKind: NodeFeatureRuleList
    plural: nodefeaturerules
    singular: nodefeaturerule
  scope: Cluster
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: NodeFeatureRule labels, annotates and taints nodes by their features.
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
            description: NodeFeatureRuleSpec describes a NodeFeatureRule.
            properties:
              rules:
                description: Rules is a list of node customization rules.
                items:
                  description: Rule defines a rule for node customization such as
                    labeling.
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      description: Annotations to create if the rule matches.
                      maxProperties: 256
                      type: object
                      x-kubernetes-validations:
                      - message: 'each key must be a qualified name: an optional DNS
                          subdomain and ''/'', then at most 63 letters, digits, ''-'',
                          ''_'' or ''.'', with a letter or digit at each end'
                        rule: self.all(k, k.matches(r'^([a-z0-9]+((-+|\.)[a-z0-9]+)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')
                          && k.indexOf('/') <= 253)
                    extendedResources:
                      additionalProperties:
                        type: string
                      description: ExtendedResources to create if the rule matches.
                      type: object
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels to create if the rule matches.
                      maxProperties: 256
                      type: object
                      x-kubernetes-validations:
                      - message: 'each key must be a qualified name: an optional DNS
                          subdomain and ''/'', then at most 63 letters, digits, ''-'',
                          ''_'' or ''.'', with a letter or digit at each end'
                        rule: self.all(k, k.matches(r'^([a-z0-9]+((-+|\.)[a-z0-9]+)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')
                          && k.indexOf('/') <= 253)
                    labelsTemplate:
                      description: |-
                        LabelsTemplate specifies a template to expand for dynamically generating
                        multiple labels. Data (after template expansion) must be keys with an
                        optional value (<key>[=<value>]) separated by newlines.
                      type: string
                    matchAny:
                      description: MatchAny specifies a list of matchers one of which
                        must match.
                      items:
                        description: MatchAnyElem specifies one sub-matcher of MatchAny.
                        properties:
                          matchFeatures:
                            description: MatchFeatures specifies a set of matcher
                              terms all of which must match.
                            items:
                              description: |-
                                FeatureMatcherTerm defines requirements against one feature set. All
                                requirements (specified as MatchExpressions) are evaluated against each
                                element in the feature set.
                              properties:
                                feature:
                                  description: Feature is the name of the feature
                                    set to match against.
                                  type: string
                                matchExpressions:
                                  additionalProperties:
                                    anyOf:
                                    - properties:
                                        value:
                                          maxItems: 0
                                    - not:
                                        properties:
                                          op:
                                            enum:
                                            - Exists
                                            - DoesNotExist
                                            - IsTrue
                                            - IsFalse
                                        required:
                                        - op
                                    description: |-
                                      MatchExpression specifies an expression to evaluate against a set of input
                                      values. It contains an operator that is applied when matching the input and
                                      an array of values that the operator evaluates the input against.
                                    properties:
                                      op:
                                        description: Op is the operator to be applied.
                                        enum:
                                        - In
                                        - NotIn
                                        - InRegexp
                                        - Exists
                                        - DoesNotExist
                                        - Gt
                                        - Ge
                                        - Lt
                                        - Le
                                        - GtLt
                                        - GeLe
                                        - IsTrue
                                        - IsFalse
                                        type: string
                                      type:
                                        description: |-
                                          Type defines the value type for specific operators.
                                          The currently supported type is 'version' for Gt,Ge,Lt,Le,GtLt,GeLe operators.
                                        enum:
                                        - ""
                                        - version
                                        type: string
                                      value:
                                        description: |-
                                          Value is the list of values that the operand evaluates the input
                                          against. Value should be empty if the operator is Exists, DoesNotExist,
                                          IsTrue or IsFalse. Value should contain exactly one element if the
                                          operator is Gt or Lt and exactly two elements if the operator is GtLt.
                                          In other cases Value should contain at least one element.
                                        items:
                                          type: string
                                        type: array
                                    required:
                                    - op
                                    type: object
                                    x-kubernetes-validations:
                                    - fieldPath: .value
                                      message: must be set unless op is Exists, DoesNotExist,
                                        IsTrue or IsFalse
                                      reason: FieldValueRequired
                                      rule: self.op in ['Exists', 'DoesNotExist',
                                        'IsTrue', 'IsFalse'] || has(self.value)
                                    - fieldPath: .value
                                      message: must not be empty when op is In, NotIn
                                        or InRegexp
                                      rule: '!(self.op in [''In'', ''NotIn'', ''InRegexp''])
                                        || !has(self.value) || size(self.value) >=
                                        1'
                                    - fieldPath: .value
                                      message: must have exactly 1 item when op is
                                        Gt, Ge, Lt or Le
                                      rule: '!(self.op in [''Gt'', ''Ge'', ''Lt'',
                                        ''Le'']) || !has(self.value) || size(self.value)
                                        == 1'
                                    - fieldPath: .value
                                      message: must have exactly 2 items when op is
                                        GtLt or GeLe
                                      rule: self.op != 'GtLt' && self.op != 'GeLe'
                                        || !has(self.value) || size(self.value) ==
                                        2
                                  description: |-
                                    MatchExpressions is the set of per-element expressions evaluated. These
                                    match against the value of the specified elements.
                                  type: object
                                matchName:
                                  anyOf:
                                  - properties:
                                      value:
                                        maxItems: 0
                                  - not:
                                      properties:
                                        op:
                                          enum:
                                          - Exists
                                          - DoesNotExist
                                          - IsTrue
                                          - IsFalse
                                      required:
                                      - op
                                  description: |-
                                    MatchName in an expression that is matched against the name of each
                                    element in the feature set.
                                  properties:
                                    op:
                                      description: Op is the operator to be applied.
                                      enum:
                                      - In
                                      - NotIn
                                      - InRegexp
                                      - Exists
                                      - DoesNotExist
                                      - Gt
                                      - Ge
                                      - Lt
                                      - Le
                                      - GtLt
                                      - GeLe
                                      - IsTrue
                                      - IsFalse
                                      type: string
                                    type:
                                      description: |-
                                        Type defines the value type for specific operators.
                                        The currently supported type is 'version' for Gt,Ge,Lt,Le,GtLt,GeLe operators.
                                      enum:
                                      - ""
                                      - version
                                      type: string
                                    value:
                                      description: |-
                                        Value is the list of values that the operand evaluates the input
                                        against. Value should be empty if the operator is Exists, DoesNotExist,
                                        IsTrue or IsFalse. Value should contain exactly one element if the
                                        operator is Gt or Lt and exactly two elements if the operator is GtLt.
                                        In other cases Value should contain at least one element.
                                      items:
                                        type: string
                                      type: array
                                  required:
                                  - op
                                  type: object
                                  x-kubernetes-validations:
                                  - fieldPath: .value
                                    message: must be set unless op is Exists, DoesNotExist,
                                      IsTrue or IsFalse
                                    reason: FieldValueRequired
                                    rule: self.op in ['Exists', 'DoesNotExist', 'IsTrue',
                                      'IsFalse'] || has(self.value)
                                  - fieldPath: .value
                                    message: must not be empty when op is In, NotIn
                                      or InRegexp
                                    rule: '!(self.op in [''In'', ''NotIn'', ''InRegexp''])
                                      || !has(self.value) || size(self.value) >= 1'
                                  - fieldPath: .value
                                    message: must have exactly 1 item when op is Gt,
                                      Ge, Lt or Le
                                    rule: '!(self.op in [''Gt'', ''Ge'', ''Lt'', ''Le''])
                                      || !has(self.value) || size(self.value) == 1'
                                  - fieldPath: .value
                                    message: must have exactly 2 items when op is
                                      GtLt or GeLe
                                    rule: self.op != 'GtLt' && self.op != 'GeLe' ||
                                      !has(self.value) || size(self.value) == 2
                              required:
                              - feature
                              type: object
                            type: array
                        required:
                        - matchFeatures
                        type: object
                      type: array
                    matchFeatures:
                      description: MatchFeatures specifies a set of matcher terms
                        all of which must match.
                      items:
                        description: |-
                          FeatureMatcherTerm defines requirements against one feature set. All
                          requirements (specified as MatchExpressions) are evaluated against each
                          element in the feature set.
                        properties:
                          feature:
                            description: Feature is the name of the feature set to
                              match against.
                            type: string
                          matchExpressions:
                            additionalProperties:
                              anyOf:
                              - properties:
                                  value:
                                    maxItems: 0
                              - not:
                                  properties:
                                    op:
                                      enum:
                                      - Exists
                                      - DoesNotExist
                                      - IsTrue
                                      - IsFalse
                                  required:
                                  - op
                              description: |-
                                MatchExpression specifies an expression to evaluate against a set of input
                                values. It contains an operator that is applied when matching the input and
                                an array of values that the operator evaluates the input against.
                              properties:
                                op:
                                  description: Op is the operator to be applied.
                                  enum:
                                  - In
                                  - NotIn
                                  - InRegexp
                                  - Exists
                                  - DoesNotExist
                                  - Gt
                                  - Ge
                                  - Lt
                                  - Le
                                  - GtLt
                                  - GeLe
                                  - IsTrue
                                  - IsFalse
                                  type: string
                                type:
                                  description: |-
                                    Type defines the value type for specific operators.
                                    The currently supported type is 'version' for Gt,Ge,Lt,Le,GtLt,GeLe operators.
                                  enum:
                                  - ""
                                  - version
                                  type: string
                                value:
                                  description: |-
                                    Value is the list of values that the operand evaluates the input
                                    against. Value should be empty if the operator is Exists, DoesNotExist,
                                    IsTrue or IsFalse. Value should contain exactly one element if the
                                    operator is Gt or Lt and exactly two elements if the operator is GtLt.
                                    In other cases Value should contain at least one element.
                                  items:
                                    type: string
                                  type: array
                              required:
                              - op
                              type: object
                              x-kubernetes-validations:
                              - fieldPath: .value
                                message: must be set unless op is Exists, DoesNotExist,
                                  IsTrue or IsFalse
                                reason: FieldValueRequired
                                rule: self.op in ['Exists', 'DoesNotExist', 'IsTrue',
                                  'IsFalse'] || has(self.value)
                              - fieldPath: .value
                                message: must not be empty when op is In, NotIn or
                                  InRegexp
                                rule: '!(self.op in [''In'', ''NotIn'', ''InRegexp''])
                                  || !has(self.value) || size(self.value) >= 1'
                              - fieldPath: .value
                                message: must have exactly 1 item when op is Gt, Ge,
                                  Lt or Le
                                rule: '!(self.op in [''Gt'', ''Ge'', ''Lt'', ''Le''])
                                  || !has(self.value) || size(self.value) == 1'
                              - fieldPath: .value
                                message: must have exactly 2 items when op is GtLt
                                  or GeLe
                                rule: self.op != 'GtLt' && self.op != 'GeLe' || !has(self.value)
                                  || size(self.value) == 2
                            description: |-
                              MatchExpressions is the set of per-element expressions evaluated. These
                              match against the value of the specified elements.
                            type: object
                          matchName:
                            description: |-
                              MatchName in an expression that is matched against the name of each
                              element in the feature set.
                            properties:
                              op:
                                description: Op is the operator to be applied.
                                enum:
                                - In
                                - NotIn
                                - InRegexp
                                - Exists
                                - DoesNotExist
                                - Gt
                                - Ge
                                - Lt
                                - Le
                                - GtLt
                                - GeLe
                                - IsTrue
                                - IsFalse
                                type: string
                              type:
                                description: |-
                                  Type defines the value type for specific operators.
                                  The currently supported type is 'version' for Gt,Ge,Lt,Le,GtLt,GeLe operators.
                                enum:
                                - ""
                                - version
                                type: string
                              value:
                                description: |-
                                  Value is the list of values that the operand evaluates the input
                                  against. Value should be empty if the operator is Exists, DoesNotExist,
                                  IsTrue or IsFalse. Value should contain exactly one element if the
                                  operator is Gt or Lt and exactly two elements if the operator is GtLt.
                                  In other cases Value should contain at least one element.
                                items:
                                  type: string
                                type: array
                            required:
                            - op
                            type: object
                            x-kubernetes-validations:
                            - fieldPath: .value
                              message: must be set unless op is Exists, DoesNotExist,
                                IsTrue or IsFalse
                              reason: FieldValueRequired
                              rule: self.op in ['Exists', 'DoesNotExist', 'IsTrue',
                                'IsFalse'] || has(self.value)
                            - fieldPath: .value
                              message: must be empty when op is Exists, DoesNotExist,
                                IsTrue or IsFalse
                              rule: '!(self.op in [''Exists'', ''DoesNotExist'', ''IsTrue'',
                                ''IsFalse'']) || !has(self.value) || size(self.value)
                                == 0'
                            - fieldPath: .value
                              message: must not be empty when op is In, NotIn or InRegexp
                              rule: '!(self.op in [''In'', ''NotIn'', ''InRegexp''])
                                || !has(self.value) || size(self.value) >= 1'
                            - fieldPath: .value
                              message: must have exactly 1 item when op is Gt, Ge,
                                Lt or Le
                              rule: '!(self.op in [''Gt'', ''Ge'', ''Lt'', ''Le''])
                                || !has(self.value) || size(self.value) == 1'
                            - fieldPath: .value
                              message: must have exactly 2 items when op is GtLt or
                                GeLe
                              rule: self.op != 'GtLt' && self.op != 'GeLe' || !has(self.value)
                                || size(self.value) == 2
                        required:
                        - feature
                        type: object
                      type: array
                    name:
                      description: Name of the rule.
                      minLength: 1
                      type: string
                    taints:
                      description: Taints to create if the rule matches.
                      items:
                        description: |-
                          The node this Taint is attached to has the "effect" on
                          any pod that does not tolerate the Taint.
                        properties:
                          effect:
                            description: |-
                              Required. The effect of the taint on pods
                              that do not tolerate the taint.
                              Valid effects are NoSchedule, PreferNoSchedule and NoExecute.
                            enum:
                            - NoSchedule
                            - PreferNoSchedule
                            - NoExecute
                            type: string
                          key:
                            description: Required. The taint key to be applied to
                              a node.
                            type: string
                          timeAdded:
                            description: TimeAdded represents the time at which the
                              taint was added.
                            format: date-time
                            type: string
                          value:
                            description: The taint value corresponding to the taint
                              key.
                            type: string
                        required:
                        - effect
                        - key
                        type: object
                      type: array
                    vars:
                      additionalProperties:
                        type: string
                      description: |-
                        Vars is the variables to store if the rule matches. Variables do not
                        directly inflict any changes in the node object. However, they can be
                        referenced from other rules enabling more complex rule hierarchies,
                        without exposing intermediary output values as labels.
                      type: object
                    varsTemplate:
                      description: |-
                        VarsTemplate specifies a template to expand for dynamically generating
                        multiple variables. Data (after template expansion) must be keys with an
                        optional value (<key>[=<value>]) separated by newlines.
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 256
                type: array
            required:
            - rules
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
