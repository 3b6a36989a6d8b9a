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
                      maxProperties: 64
                      type: object
                    extendedResources:
                      additionalProperties:
                        type: string
                      description: ExtendedResources to create if the rule matches.
                      type: object
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels to create if the rule matches.
                      maxProperties: 64
                      type: object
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
                                  description: |-
                                    MatchExpressions is the set of per-element expressions evaluated. These
                                    match against the value of the specified elements.
                                  maxProperties: 16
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
                              required:
                              - feature
                              type: object
                            maxItems: 32
                            type: array
                        required:
                        - matchFeatures
                        type: object
                      maxItems: 8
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
                            description: |-
                              MatchExpressions is the set of per-element expressions evaluated. These
                              match against the value of the specified elements.
                            maxProperties: 16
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
                        required:
                        - feature
                        type: object
                      maxItems: 32
                      type: array
                    name:
                      description: Name of the rule.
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
                            type: string
                          key:
                            description: Required. The taint key to be applied to
                              a node.
                            type: string
                          timeAdded:
                            anyOf:
                            - enum:
                              - "2006-01-02T15:04:05Z"
                            - pattern: ^[-\d]{10}T[:\d]{8}(\.\d+)?(Z|[-+]([01]\d|2[0-3]):[0-5]\d)$
                            description: TimeAdded represents the time at which the
                              taint was added.
                            format: date-time
                            pattern: ^[-\d]{10}T[:\d]{8}(\.\d+)?(Z|[-+]([01]\d|2[0-3]):[0-5]\d)$
                            type: string
                          value:
                            description: The taint value corresponding to the taint
                              key.
                            type: string
                        required:
                        - effect
                        - key
                        type: object
                      maxItems: 16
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
                maxItems: 32
                type: array
                x-kubernetes-validations:
                - message: rules[*].name must not be empty
                  messageExpression: 'self.map(x, size(x.name) < 1, ''%s, but found
                    name "%s"''.format([''rules[*].name must not be empty'', has(x.name)
                    ? dyn(x.name) : '''']))[0]'
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x, size(x.name) >= 1)
                - message: rules[*].name must not be empty
                  messageExpression: 'self.map(x, size(x.name) < 1 && !(x in oldSelf)
                    && !oldSelf.exists(o, [x.?annotations] == [o.?annotations] &&
                    [x.?extendedResources] == [o.?extendedResources] && [x.?labels]
                    == [o.?labels] && [x.?labelsTemplate.orValue('''')] == [o.?labelsTemplate.orValue('''')]
                    && [x.?matchAny] == [o.?matchAny] && [x.?matchFeatures] == [o.?matchFeatures]
                    && [x.?name.orValue('''')] == [o.?name.orValue('''')] && [x.?taints.orValue([])]
                    == [o.?taints.orValue([])] && [x.?vars] == [o.?vars] && [x.?varsTemplate.orValue('''')]
                    == [o.?varsTemplate.orValue('''')]), ''%s, but found name "%s"''.format([''rules[*].name
                    must not be empty'', has(x.name) ? dyn(x.name) : '''']))[0]'
                  rule: self == oldSelf || self.all(x, size(x.name) >= 1 || x in oldSelf
                    || oldSelf.exists(o, [x.?annotations] == [o.?annotations] && [x.?extendedResources]
                    == [o.?extendedResources] && [x.?labels] == [o.?labels] && [x.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x.?matchAny] == [o.?matchAny]
                    && [x.?matchFeatures] == [o.?matchFeatures] && [x.?name.orValue('')]
                    == [o.?name.orValue('')] && [x.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x.?vars] == [o.?vars] && [x.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: 'each key of rules[*].labels must be a qualified name:
                    an optional DNS subdomain and ''/'', then at most 63 letters,
                    digits, ''-'', ''_'' or ''.'', with a letter or digit at each
                    end'
                  messageExpression: 'self.map(x, has(x.labels) && !x.labels.all(k,
                    k.matches(r''^([a-z0-9]+((-+|\.)[a-z0-9]+)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'')
                    && k.indexOf(''/'') <= 253), x.labels.map(k, !k.matches(r''^([a-z0-9]+((-+|\.)[a-z0-9]+)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'')
                    || k.indexOf(''/'') > 253, ''%s, but found key "%s"''.format([''each
                    key of rules[*].labels must be a qualified name: an optional DNS
                    subdomain and \''/\'', then at most 63 letters, digits, \''-\'',
                    \''_\'' or \''.\'', with a letter or digit at each end'', k]))[0])[0]'
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x, !has(x.labels) || x.labels.all(k,
                    k.matches(r'^([a-z0-9]+((-+|\.)[a-z0-9]+)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')
                    && k.indexOf('/') <= 253))
                - message: 'each key of rules[*].labels must be a qualified name:
                    an optional DNS subdomain and ''/'', then at most 63 letters,
                    digits, ''-'', ''_'' or ''.'', with a letter or digit at each
                    end'
                  rule: self == oldSelf || self.all(x, !has(x.labels) || x.labels.all(k,
                    k.matches(r'^([a-z0-9]+((-+|\.)[a-z0-9]+)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')
                    && k.indexOf('/') <= 253) || x in oldSelf || oldSelf.exists(o,
                    [x.?annotations] == [o.?annotations] && [x.?extendedResources]
                    == [o.?extendedResources] && [x.?labels] == [o.?labels] && [x.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x.?matchAny] == [o.?matchAny]
                    && [x.?matchFeatures] == [o.?matchFeatures] && [x.?name.orValue('')]
                    == [o.?name.orValue('')] && [x.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x.?vars] == [o.?vars] && [x.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: 'each key of rules[*].annotations must be a qualified name:
                    an optional DNS subdomain and ''/'', then at most 63 letters,
                    digits, ''-'', ''_'' or ''.'', with a letter or digit at each
                    end'
                  messageExpression: 'self.map(x, has(x.annotations) && !x.annotations.all(k,
                    k.matches(r''^([a-z0-9]+((-+|\.)[a-z0-9]+)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'')
                    && k.indexOf(''/'') <= 253), x.annotations.map(k, !k.matches(r''^([a-z0-9]+((-+|\.)[a-z0-9]+)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'')
                    || k.indexOf(''/'') > 253, ''%s, but found key "%s"''.format([''each
                    key of rules[*].annotations must be a qualified name: an optional
                    DNS subdomain and \''/\'', then at most 63 letters, digits, \''-\'',
                    \''_\'' or \''.\'', with a letter or digit at each end'', k]))[0])[0]'
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x, !has(x.annotations) || x.annotations.all(k,
                    k.matches(r'^([a-z0-9]+((-+|\.)[a-z0-9]+)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')
                    && k.indexOf('/') <= 253))
                - message: 'each key of rules[*].annotations must be a qualified name:
                    an optional DNS subdomain and ''/'', then at most 63 letters,
                    digits, ''-'', ''_'' or ''.'', with a letter or digit at each
                    end'
                  rule: self == oldSelf || self.all(x, !has(x.annotations) || x.annotations.all(k,
                    k.matches(r'^([a-z0-9]+((-+|\.)[a-z0-9]+)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$')
                    && k.indexOf('/') <= 253) || x in oldSelf || oldSelf.exists(o,
                    [x.?annotations] == [o.?annotations] && [x.?extendedResources]
                    == [o.?extendedResources] && [x.?labels] == [o.?labels] && [x.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x.?matchAny] == [o.?matchAny]
                    && [x.?matchFeatures] == [o.?matchFeatures] && [x.?name.orValue('')]
                    == [o.?name.orValue('')] && [x.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x.?vars] == [o.?vars] && [x.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].taints[*].effect must be NoSchedule, PreferNoSchedule
                    or NoExecute
                  messageExpression: 'self.map(x2, has(x2.taints) && !x2.taints.all(x,
                    x.effect == ''NoSchedule'' || x.effect == ''PreferNoSchedule''
                    || x.effect == ''NoExecute''), x2.taints.map(x, x.effect != ''NoSchedule''
                    && x.effect != ''PreferNoSchedule'' && x.effect != ''NoExecute'',
                    ''%s, but found effect "%s"''.format([''rules[*].taints[*].effect
                    must be NoSchedule, PreferNoSchedule or NoExecute'', has(x.effect)
                    ? dyn(x.effect) : '''']))[0])[0]'
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x2, !has(x2.taints) || x2.taints.all(x,
                    x.effect == 'NoSchedule' || x.effect == 'PreferNoSchedule' ||
                    x.effect == 'NoExecute'))
                - message: rules[*].taints[*].effect must be NoSchedule, PreferNoSchedule
                    or NoExecute
                  rule: self == oldSelf || self.all(x2, !has(x2.taints) || x2.taints.all(x,
                    x.effect == 'NoSchedule' || x.effect == 'PreferNoSchedule' ||
                    x.effect == 'NoExecute') || x2 in oldSelf || oldSelf.exists(o,
                    [x2.?annotations] == [o.?annotations] && [x2.?extendedResources]
                    == [o.?extendedResources] && [x2.?labels] == [o.?labels] && [x2.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x2.?matchAny] == [o.?matchAny]
                    && [x2.?matchFeatures] == [o.?matchFeatures] && [x2.?name.orValue('')]
                    == [o.?name.orValue('')] && [x2.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x2.?vars] == [o.?vars] && [x2.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].type
                    must be "" or version
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    !has(x.matchExpressions[k].type) || x.matchExpressions[k].type
                    == '' || x.matchExpressions[k].type == 'version'))))
                - message: rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].type
                    must be "" or version
                  rule: self == oldSelf || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    !has(x.matchExpressions[k].type) || x.matchExpressions[k].type
                    == '' || x.matchExpressions[k].type == 'version'))) || x3 in oldSelf
                    || oldSelf.exists(o, [x3.?annotations] == [o.?annotations] &&
                    [x3.?extendedResources] == [o.?extendedResources] && [x3.?labels]
                    == [o.?labels] && [x3.?labelsTemplate.orValue('')] == [o.?labelsTemplate.orValue('')]
                    && [x3.?matchAny] == [o.?matchAny] && [x3.?matchFeatures] == [o.?matchFeatures]
                    && [x3.?name.orValue('')] == [o.?name.orValue('')] && [x3.?taints.orValue([])]
                    == [o.?taints.orValue([])] && [x3.?vars] == [o.?vars] && [x3.?varsTemplate.orValue('')]
                    == [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchAny[*].matchFeatures[*].matchName.type must
                    be "" or version
                  messageExpression: 'self.map(x3, has(x3.matchAny) && !x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchName) || !has(x.matchName.type)
                    || x.matchName.type == '''' || x.matchName.type == ''version'')),
                    x3.matchAny.map(x2, !x2.matchFeatures.all(x, !has(x.matchName)
                    || !has(x.matchName.type) || x.matchName.type == '''' || x.matchName.type
                    == ''version''), x2.matchFeatures.map(x, has(x.matchName) && has(x.matchName.type)
                    && x.matchName.type != '''' && x.matchName.type != ''version'',
                    ''%s, but found matchName.type "%s"''.format([''rules[*].matchAny[*].matchFeatures[*].matchName.type
                    must be "" or version'', has(x.matchName) && has(x.matchName.type)
                    ? dyn(x.matchName.type) : '''']))[0])[0])[0]'
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchName) || !has(x.matchName.type)
                    || x.matchName.type == '' || x.matchName.type == 'version')))
                - message: rules[*].matchAny[*].matchFeatures[*].matchName.type must
                    be "" or version
                  rule: self == oldSelf || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchName) || !has(x.matchName.type)
                    || x.matchName.type == '' || x.matchName.type == 'version')) ||
                    x3 in oldSelf || oldSelf.exists(o, [x3.?annotations] == [o.?annotations]
                    && [x3.?extendedResources] == [o.?extendedResources] && [x3.?labels]
                    == [o.?labels] && [x3.?labelsTemplate.orValue('')] == [o.?labelsTemplate.orValue('')]
                    && [x3.?matchAny] == [o.?matchAny] && [x3.?matchFeatures] == [o.?matchFeatures]
                    && [x3.?name.orValue('')] == [o.?name.orValue('')] && [x3.?taints.orValue([])]
                    == [o.?taints.orValue([])] && [x3.?vars] == [o.?vars] && [x3.?varsTemplate.orValue('')]
                    == [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchFeatures[*].matchExpressions[*].type must
                    be "" or version
                  messageExpression: self.map(x2, has(x2.matchFeatures) && !x2.matchFeatures.all(x,
                    !has(x.matchExpressions) || x.matchExpressions.all(k, !has(x.matchExpressions[k].type)
                    || x.matchExpressions[k].type == '' || x.matchExpressions[k].type
                    == 'version')), x2.matchFeatures.map(x, has(x.matchExpressions)
                    && !x.matchExpressions.all(k, !has(x.matchExpressions[k].type)
                    || x.matchExpressions[k].type == '' || x.matchExpressions[k].type
                    == 'version'), x.matchExpressions.map(k, has(x.matchExpressions[k].type)
                    && x.matchExpressions[k].type != '' && x.matchExpressions[k].type
                    != 'version', '%s, but found key "%s"'.format(['rules[*].matchFeatures[*].matchExpressions[*].type
                    must be "" or version', k]))[0])[0])[0]
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x2, !has(x2.matchFeatures)
                    || x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    !has(x.matchExpressions[k].type) || x.matchExpressions[k].type
                    == '' || x.matchExpressions[k].type == 'version')))
                - message: rules[*].matchFeatures[*].matchExpressions[*].type must
                    be "" or version
                  rule: self == oldSelf || self.all(x2, !has(x2.matchFeatures) ||
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    !has(x.matchExpressions[k].type) || x.matchExpressions[k].type
                    == '' || x.matchExpressions[k].type == 'version')) || x2 in oldSelf
                    || oldSelf.exists(o, [x2.?annotations] == [o.?annotations] &&
                    [x2.?extendedResources] == [o.?extendedResources] && [x2.?labels]
                    == [o.?labels] && [x2.?labelsTemplate.orValue('')] == [o.?labelsTemplate.orValue('')]
                    && [x2.?matchAny] == [o.?matchAny] && [x2.?matchFeatures] == [o.?matchFeatures]
                    && [x2.?name.orValue('')] == [o.?name.orValue('')] && [x2.?taints.orValue([])]
                    == [o.?taints.orValue([])] && [x2.?vars] == [o.?vars] && [x2.?varsTemplate.orValue('')]
                    == [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchFeatures[*].matchName.type must be "" or
                    version
                  messageExpression: 'self.map(x2, has(x2.matchFeatures) && !x2.matchFeatures.all(x,
                    !has(x.matchName) || !has(x.matchName.type) || x.matchName.type
                    == '''' || x.matchName.type == ''version''), x2.matchFeatures.map(x,
                    has(x.matchName) && has(x.matchName.type) && x.matchName.type
                    != '''' && x.matchName.type != ''version'', ''%s, but found matchName.type
                    "%s"''.format([''rules[*].matchFeatures[*].matchName.type must
                    be "" or version'', has(x.matchName) && has(x.matchName.type)
                    ? dyn(x.matchName.type) : '''']))[0])[0]'
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x2, !has(x2.matchFeatures)
                    || x2.matchFeatures.all(x, !has(x.matchName) || !has(x.matchName.type)
                    || x.matchName.type == '' || x.matchName.type == 'version'))
                - message: rules[*].matchFeatures[*].matchName.type must be "" or
                    version
                  rule: self == oldSelf || self.all(x2, !has(x2.matchFeatures) ||
                    x2.matchFeatures.all(x, !has(x.matchName) || !has(x.matchName.type)
                    || x.matchName.type == '' || x.matchName.type == 'version') ||
                    x2 in oldSelf || oldSelf.exists(o, [x2.?annotations] == [o.?annotations]
                    && [x2.?extendedResources] == [o.?extendedResources] && [x2.?labels]
                    == [o.?labels] && [x2.?labelsTemplate.orValue('')] == [o.?labelsTemplate.orValue('')]
                    && [x2.?matchAny] == [o.?matchAny] && [x2.?matchFeatures] == [o.?matchFeatures]
                    && [x2.?name.orValue('')] == [o.?name.orValue('')] && [x2.?taints.orValue([])]
                    == [o.?taints.orValue([])] && [x2.?vars] == [o.?vars] && [x2.?varsTemplate.orValue('')]
                    == [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].value
                    must be set unless op is Exists, DoesNotExist, IsTrue or IsFalse
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op == 'Exists' || x.matchExpressions[k].op
                    == 'DoesNotExist' || x.matchExpressions[k].op == 'IsTrue' || x.matchExpressions[k].op
                    == 'IsFalse' || has(x.matchExpressions[k].value)))))
                - message: rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].value
                    must be set unless op is Exists, DoesNotExist, IsTrue or IsFalse
                  rule: self == oldSelf || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op == 'Exists' || x.matchExpressions[k].op
                    == 'DoesNotExist' || x.matchExpressions[k].op == 'IsTrue' || x.matchExpressions[k].op
                    == 'IsFalse' || has(x.matchExpressions[k].value) && size(x.matchExpressions[k].value)
                    != 0))) || x3 in oldSelf || oldSelf.exists(o, [x3.?annotations]
                    == [o.?annotations] && [x3.?extendedResources] == [o.?extendedResources]
                    && [x3.?labels] == [o.?labels] && [x3.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x3.?matchAny] == [o.?matchAny]
                    && [x3.?matchFeatures] == [o.?matchFeatures] && [x3.?name.orValue('')]
                    == [o.?name.orValue('')] && [x3.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x3.?vars] == [o.?vars] && [x3.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchAny[*].matchFeatures[*].matchName.value must
                    be set unless op is Exists, DoesNotExist, IsTrue or IsFalse
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op ==
                    'Exists' || x.matchName.op == 'DoesNotExist' || x.matchName.op
                    == 'IsTrue' || x.matchName.op == 'IsFalse' || has(x.matchName.value))))
                - message: rules[*].matchAny[*].matchFeatures[*].matchName.value must
                    be set unless op is Exists, DoesNotExist, IsTrue or IsFalse
                  rule: self == oldSelf || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op ==
                    'Exists' || x.matchName.op == 'DoesNotExist' || x.matchName.op
                    == 'IsTrue' || x.matchName.op == 'IsFalse' || has(x.matchName.value)
                    && size(x.matchName.value) != 0)) || x3 in oldSelf || oldSelf.exists(o,
                    [x3.?annotations] == [o.?annotations] && [x3.?extendedResources]
                    == [o.?extendedResources] && [x3.?labels] == [o.?labels] && [x3.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x3.?matchAny] == [o.?matchAny]
                    && [x3.?matchFeatures] == [o.?matchFeatures] && [x3.?name.orValue('')]
                    == [o.?name.orValue('')] && [x3.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x3.?vars] == [o.?vars] && [x3.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchFeatures[*].matchExpressions[*].value must
                    be set unless op is Exists, DoesNotExist, IsTrue or IsFalse
                  messageExpression: self.map(x2, has(x2.matchFeatures) && !x2.matchFeatures.all(x,
                    !has(x.matchExpressions) || x.matchExpressions.all(k, x.matchExpressions[k].op
                    == 'Exists' || x.matchExpressions[k].op == 'DoesNotExist' || x.matchExpressions[k].op
                    == 'IsTrue' || x.matchExpressions[k].op == 'IsFalse' || has(x.matchExpressions[k].value))),
                    x2.matchFeatures.map(x, has(x.matchExpressions) && !x.matchExpressions.all(k,
                    x.matchExpressions[k].op == 'Exists' || x.matchExpressions[k].op
                    == 'DoesNotExist' || x.matchExpressions[k].op == 'IsTrue' || x.matchExpressions[k].op
                    == 'IsFalse' || has(x.matchExpressions[k].value)), x.matchExpressions.map(k,
                    x.matchExpressions[k].op != 'Exists' && x.matchExpressions[k].op
                    != 'DoesNotExist' && x.matchExpressions[k].op != 'IsTrue' && x.matchExpressions[k].op
                    != 'IsFalse' && !has(x.matchExpressions[k].value), '%s, but found
                    key "%s"'.format(['rules[*].matchFeatures[*].matchExpressions[*].value
                    must be set unless op is Exists, DoesNotExist, IsTrue or IsFalse',
                    k]))[0])[0])[0]
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x2, !has(x2.matchFeatures)
                    || x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op == 'Exists' || x.matchExpressions[k].op
                    == 'DoesNotExist' || x.matchExpressions[k].op == 'IsTrue' || x.matchExpressions[k].op
                    == 'IsFalse' || has(x.matchExpressions[k].value))))
                - message: rules[*].matchFeatures[*].matchExpressions[*].value must
                    be set unless op is Exists, DoesNotExist, IsTrue or IsFalse
                  rule: self == oldSelf || self.all(x2, !has(x2.matchFeatures) ||
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op == 'Exists' || x.matchExpressions[k].op
                    == 'DoesNotExist' || x.matchExpressions[k].op == 'IsTrue' || x.matchExpressions[k].op
                    == 'IsFalse' || has(x.matchExpressions[k].value) && size(x.matchExpressions[k].value)
                    != 0)) || x2 in oldSelf || oldSelf.exists(o, [x2.?annotations]
                    == [o.?annotations] && [x2.?extendedResources] == [o.?extendedResources]
                    && [x2.?labels] == [o.?labels] && [x2.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x2.?matchAny] == [o.?matchAny]
                    && [x2.?matchFeatures] == [o.?matchFeatures] && [x2.?name.orValue('')]
                    == [o.?name.orValue('')] && [x2.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x2.?vars] == [o.?vars] && [x2.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchFeatures[*].matchName.value must be set unless
                    op is Exists, DoesNotExist, IsTrue or IsFalse
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x2, !has(x2.matchFeatures)
                    || x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op
                    == 'Exists' || x.matchName.op == 'DoesNotExist' || x.matchName.op
                    == 'IsTrue' || x.matchName.op == 'IsFalse' || has(x.matchName.value)))
                - message: rules[*].matchFeatures[*].matchName.value must be set unless
                    op is Exists, DoesNotExist, IsTrue or IsFalse
                  rule: self == oldSelf || self.all(x2, !has(x2.matchFeatures) ||
                    x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op ==
                    'Exists' || x.matchName.op == 'DoesNotExist' || x.matchName.op
                    == 'IsTrue' || x.matchName.op == 'IsFalse' || has(x.matchName.value)
                    && size(x.matchName.value) != 0) || x2 in oldSelf || oldSelf.exists(o,
                    [x2.?annotations] == [o.?annotations] && [x2.?extendedResources]
                    == [o.?extendedResources] && [x2.?labels] == [o.?labels] && [x2.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x2.?matchAny] == [o.?matchAny]
                    && [x2.?matchFeatures] == [o.?matchFeatures] && [x2.?name.orValue('')]
                    == [o.?name.orValue('')] && [x2.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x2.?vars] == [o.?vars] && [x2.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].value
                    must be empty when op is Exists, DoesNotExist, IsTrue or IsFalse
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op != 'Exists' && x.matchExpressions[k].op
                    != 'DoesNotExist' && x.matchExpressions[k].op != 'IsTrue' && x.matchExpressions[k].op
                    != 'IsFalse' || !has(x.matchExpressions[k].value) || size(x.matchExpressions[k].value)
                    == 0))))
                - message: rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].value
                    must be empty when op is Exists, DoesNotExist, IsTrue or IsFalse
                  rule: self == oldSelf || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op != 'Exists' && x.matchExpressions[k].op
                    != 'DoesNotExist' && x.matchExpressions[k].op != 'IsTrue' && x.matchExpressions[k].op
                    != 'IsFalse' || !has(x.matchExpressions[k].value) || size(x.matchExpressions[k].value)
                    == 0))) || x3 in oldSelf || oldSelf.exists(o, [x3.?annotations]
                    == [o.?annotations] && [x3.?extendedResources] == [o.?extendedResources]
                    && [x3.?labels] == [o.?labels] && [x3.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x3.?matchAny] == [o.?matchAny]
                    && [x3.?matchFeatures] == [o.?matchFeatures] && [x3.?name.orValue('')]
                    == [o.?name.orValue('')] && [x3.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x3.?vars] == [o.?vars] && [x3.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchAny[*].matchFeatures[*].matchName.value must
                    be empty when op is Exists, DoesNotExist, IsTrue or IsFalse
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op !=
                    'Exists' && x.matchName.op != 'DoesNotExist' && x.matchName.op
                    != 'IsTrue' && x.matchName.op != 'IsFalse' || !has(x.matchName.value)
                    || size(x.matchName.value) == 0)))
                - message: rules[*].matchAny[*].matchFeatures[*].matchName.value must
                    be empty when op is Exists, DoesNotExist, IsTrue or IsFalse
                  rule: self == oldSelf || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op !=
                    'Exists' && x.matchName.op != 'DoesNotExist' && x.matchName.op
                    != 'IsTrue' && x.matchName.op != 'IsFalse' || !has(x.matchName.value)
                    || size(x.matchName.value) == 0)) || x3 in oldSelf || oldSelf.exists(o,
                    [x3.?annotations] == [o.?annotations] && [x3.?extendedResources]
                    == [o.?extendedResources] && [x3.?labels] == [o.?labels] && [x3.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x3.?matchAny] == [o.?matchAny]
                    && [x3.?matchFeatures] == [o.?matchFeatures] && [x3.?name.orValue('')]
                    == [o.?name.orValue('')] && [x3.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x3.?vars] == [o.?vars] && [x3.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchFeatures[*].matchExpressions[*].value must
                    be empty when op is Exists, DoesNotExist, IsTrue or IsFalse
                  messageExpression: self.map(x2, has(x2.matchFeatures) && !x2.matchFeatures.all(x,
                    !has(x.matchExpressions) || x.matchExpressions.all(k, x.matchExpressions[k].op
                    != 'Exists' && x.matchExpressions[k].op != 'DoesNotExist' && x.matchExpressions[k].op
                    != 'IsTrue' && x.matchExpressions[k].op != 'IsFalse' || !has(x.matchExpressions[k].value)
                    || size(x.matchExpressions[k].value) == 0)), x2.matchFeatures.map(x,
                    has(x.matchExpressions) && !x.matchExpressions.all(k, x.matchExpressions[k].op
                    != 'Exists' && x.matchExpressions[k].op != 'DoesNotExist' && x.matchExpressions[k].op
                    != 'IsTrue' && x.matchExpressions[k].op != 'IsFalse' || !has(x.matchExpressions[k].value)
                    || size(x.matchExpressions[k].value) == 0), x.matchExpressions.map(k,
                    (x.matchExpressions[k].op == 'Exists' || x.matchExpressions[k].op
                    == 'DoesNotExist' || x.matchExpressions[k].op == 'IsTrue' || x.matchExpressions[k].op
                    == 'IsFalse') && has(x.matchExpressions[k].value) && size(x.matchExpressions[k].value)
                    != 0, '%s, but found key "%s"'.format(['rules[*].matchFeatures[*].matchExpressions[*].value
                    must be empty when op is Exists, DoesNotExist, IsTrue or IsFalse',
                    k]))[0])[0])[0]
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x2, !has(x2.matchFeatures)
                    || x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op != 'Exists' && x.matchExpressions[k].op
                    != 'DoesNotExist' && x.matchExpressions[k].op != 'IsTrue' && x.matchExpressions[k].op
                    != 'IsFalse' || !has(x.matchExpressions[k].value) || size(x.matchExpressions[k].value)
                    == 0)))
                - message: rules[*].matchFeatures[*].matchExpressions[*].value must
                    be empty when op is Exists, DoesNotExist, IsTrue or IsFalse
                  rule: self == oldSelf || self.all(x2, !has(x2.matchFeatures) ||
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op != 'Exists' && x.matchExpressions[k].op
                    != 'DoesNotExist' && x.matchExpressions[k].op != 'IsTrue' && x.matchExpressions[k].op
                    != 'IsFalse' || !has(x.matchExpressions[k].value) || size(x.matchExpressions[k].value)
                    == 0)) || x2 in oldSelf || oldSelf.exists(o, [x2.?annotations]
                    == [o.?annotations] && [x2.?extendedResources] == [o.?extendedResources]
                    && [x2.?labels] == [o.?labels] && [x2.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x2.?matchAny] == [o.?matchAny]
                    && [x2.?matchFeatures] == [o.?matchFeatures] && [x2.?name.orValue('')]
                    == [o.?name.orValue('')] && [x2.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x2.?vars] == [o.?vars] && [x2.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchFeatures[*].matchName.value must be empty
                    when op is Exists, DoesNotExist, IsTrue or IsFalse
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x2, !has(x2.matchFeatures)
                    || x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op
                    != 'Exists' && x.matchName.op != 'DoesNotExist' && x.matchName.op
                    != 'IsTrue' && x.matchName.op != 'IsFalse' || !has(x.matchName.value)
                    || size(x.matchName.value) == 0))
                - message: rules[*].matchFeatures[*].matchName.value must be empty
                    when op is Exists, DoesNotExist, IsTrue or IsFalse
                  rule: self == oldSelf || self.all(x2, !has(x2.matchFeatures) ||
                    x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op !=
                    'Exists' && x.matchName.op != 'DoesNotExist' && x.matchName.op
                    != 'IsTrue' && x.matchName.op != 'IsFalse' || !has(x.matchName.value)
                    || size(x.matchName.value) == 0) || x2 in oldSelf || oldSelf.exists(o,
                    [x2.?annotations] == [o.?annotations] && [x2.?extendedResources]
                    == [o.?extendedResources] && [x2.?labels] == [o.?labels] && [x2.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x2.?matchAny] == [o.?matchAny]
                    && [x2.?matchFeatures] == [o.?matchFeatures] && [x2.?name.orValue('')]
                    == [o.?name.orValue('')] && [x2.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x2.?vars] == [o.?vars] && [x2.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].value
                    must not be empty when op is In, NotIn or InRegexp
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op != 'In' && x.matchExpressions[k].op !=
                    'NotIn' && x.matchExpressions[k].op != 'InRegexp' || !has(x.matchExpressions[k].value)
                    || size(x.matchExpressions[k].value) >= 1))))
                - message: rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].value
                    must not be empty when op is In, NotIn or InRegexp
                  rule: self == oldSelf || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op != 'In' && x.matchExpressions[k].op !=
                    'NotIn' && x.matchExpressions[k].op != 'InRegexp' || !has(x.matchExpressions[k].value)
                    || size(x.matchExpressions[k].value) >= 1))) || x3 in oldSelf
                    || oldSelf.exists(o, [x3.?annotations] == [o.?annotations] &&
                    [x3.?extendedResources] == [o.?extendedResources] && [x3.?labels]
                    == [o.?labels] && [x3.?labelsTemplate.orValue('')] == [o.?labelsTemplate.orValue('')]
                    && [x3.?matchAny] == [o.?matchAny] && [x3.?matchFeatures] == [o.?matchFeatures]
                    && [x3.?name.orValue('')] == [o.?name.orValue('')] && [x3.?taints.orValue([])]
                    == [o.?taints.orValue([])] && [x3.?vars] == [o.?vars] && [x3.?varsTemplate.orValue('')]
                    == [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchAny[*].matchFeatures[*].matchName.value must
                    not be empty when op is In, NotIn or InRegexp
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op !=
                    'In' && x.matchName.op != 'NotIn' && x.matchName.op != 'InRegexp'
                    || !has(x.matchName.value) || size(x.matchName.value) >= 1)))
                - message: rules[*].matchAny[*].matchFeatures[*].matchName.value must
                    not be empty when op is In, NotIn or InRegexp
                  rule: self == oldSelf || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op !=
                    'In' && x.matchName.op != 'NotIn' && x.matchName.op != 'InRegexp'
                    || !has(x.matchName.value) || size(x.matchName.value) >= 1)) ||
                    x3 in oldSelf || oldSelf.exists(o, [x3.?annotations] == [o.?annotations]
                    && [x3.?extendedResources] == [o.?extendedResources] && [x3.?labels]
                    == [o.?labels] && [x3.?labelsTemplate.orValue('')] == [o.?labelsTemplate.orValue('')]
                    && [x3.?matchAny] == [o.?matchAny] && [x3.?matchFeatures] == [o.?matchFeatures]
                    && [x3.?name.orValue('')] == [o.?name.orValue('')] && [x3.?taints.orValue([])]
                    == [o.?taints.orValue([])] && [x3.?vars] == [o.?vars] && [x3.?varsTemplate.orValue('')]
                    == [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchFeatures[*].matchExpressions[*].value must
                    not be empty when op is In, NotIn or InRegexp
                  messageExpression: self.map(x2, has(x2.matchFeatures) && !x2.matchFeatures.all(x,
                    !has(x.matchExpressions) || x.matchExpressions.all(k, x.matchExpressions[k].op
                    != 'In' && x.matchExpressions[k].op != 'NotIn' && x.matchExpressions[k].op
                    != 'InRegexp' || !has(x.matchExpressions[k].value) || size(x.matchExpressions[k].value)
                    >= 1)), x2.matchFeatures.map(x, has(x.matchExpressions) && !x.matchExpressions.all(k,
                    x.matchExpressions[k].op != 'In' && x.matchExpressions[k].op !=
                    'NotIn' && x.matchExpressions[k].op != 'InRegexp' || !has(x.matchExpressions[k].value)
                    || size(x.matchExpressions[k].value) >= 1), x.matchExpressions.map(k,
                    (x.matchExpressions[k].op == 'In' || x.matchExpressions[k].op
                    == 'NotIn' || x.matchExpressions[k].op == 'InRegexp') && has(x.matchExpressions[k].value)
                    && size(x.matchExpressions[k].value) < 1, '%s, but found key "%s"'.format(['rules[*].matchFeatures[*].matchExpressions[*].value
                    must not be empty when op is In, NotIn or InRegexp', k]))[0])[0])[0]
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x2, !has(x2.matchFeatures)
                    || x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op != 'In' && x.matchExpressions[k].op !=
                    'NotIn' && x.matchExpressions[k].op != 'InRegexp' || !has(x.matchExpressions[k].value)
                    || size(x.matchExpressions[k].value) >= 1)))
                - message: rules[*].matchFeatures[*].matchExpressions[*].value must
                    not be empty when op is In, NotIn or InRegexp
                  rule: self == oldSelf || self.all(x2, !has(x2.matchFeatures) ||
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op != 'In' && x.matchExpressions[k].op !=
                    'NotIn' && x.matchExpressions[k].op != 'InRegexp' || !has(x.matchExpressions[k].value)
                    || size(x.matchExpressions[k].value) >= 1)) || x2 in oldSelf ||
                    oldSelf.exists(o, [x2.?annotations] == [o.?annotations] && [x2.?extendedResources]
                    == [o.?extendedResources] && [x2.?labels] == [o.?labels] && [x2.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x2.?matchAny] == [o.?matchAny]
                    && [x2.?matchFeatures] == [o.?matchFeatures] && [x2.?name.orValue('')]
                    == [o.?name.orValue('')] && [x2.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x2.?vars] == [o.?vars] && [x2.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchFeatures[*].matchName.value must not be empty
                    when op is In, NotIn or InRegexp
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x2, !has(x2.matchFeatures)
                    || x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op
                    != 'In' && x.matchName.op != 'NotIn' && x.matchName.op != 'InRegexp'
                    || !has(x.matchName.value) || size(x.matchName.value) >= 1))
                - message: rules[*].matchFeatures[*].matchName.value must not be empty
                    when op is In, NotIn or InRegexp
                  rule: self == oldSelf || self.all(x2, !has(x2.matchFeatures) ||
                    x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op !=
                    'In' && x.matchName.op != 'NotIn' && x.matchName.op != 'InRegexp'
                    || !has(x.matchName.value) || size(x.matchName.value) >= 1) ||
                    x2 in oldSelf || oldSelf.exists(o, [x2.?annotations] == [o.?annotations]
                    && [x2.?extendedResources] == [o.?extendedResources] && [x2.?labels]
                    == [o.?labels] && [x2.?labelsTemplate.orValue('')] == [o.?labelsTemplate.orValue('')]
                    && [x2.?matchAny] == [o.?matchAny] && [x2.?matchFeatures] == [o.?matchFeatures]
                    && [x2.?name.orValue('')] == [o.?name.orValue('')] && [x2.?taints.orValue([])]
                    == [o.?taints.orValue([])] && [x2.?vars] == [o.?vars] && [x2.?varsTemplate.orValue('')]
                    == [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].value
                    must have exactly 1 item when op is Gt, Ge, Lt or Le
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op != 'Gt' && x.matchExpressions[k].op !=
                    'Ge' && x.matchExpressions[k].op != 'Lt' && x.matchExpressions[k].op
                    != 'Le' || !has(x.matchExpressions[k].value) || size(x.matchExpressions[k].value)
                    == 1))))
                - message: rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].value
                    must have exactly 1 item when op is Gt, Ge, Lt or Le
                  rule: self == oldSelf || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op != 'Gt' && x.matchExpressions[k].op !=
                    'Ge' && x.matchExpressions[k].op != 'Lt' && x.matchExpressions[k].op
                    != 'Le' || !has(x.matchExpressions[k].value) || size(x.matchExpressions[k].value)
                    == 1))) || x3 in oldSelf || oldSelf.exists(o, [x3.?annotations]
                    == [o.?annotations] && [x3.?extendedResources] == [o.?extendedResources]
                    && [x3.?labels] == [o.?labels] && [x3.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x3.?matchAny] == [o.?matchAny]
                    && [x3.?matchFeatures] == [o.?matchFeatures] && [x3.?name.orValue('')]
                    == [o.?name.orValue('')] && [x3.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x3.?vars] == [o.?vars] && [x3.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchAny[*].matchFeatures[*].matchName.value must
                    have exactly 1 item when op is Gt, Ge, Lt or Le
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op !=
                    'Gt' && x.matchName.op != 'Ge' && x.matchName.op != 'Lt' && x.matchName.op
                    != 'Le' || !has(x.matchName.value) || size(x.matchName.value)
                    == 1)))
                - message: rules[*].matchAny[*].matchFeatures[*].matchName.value must
                    have exactly 1 item when op is Gt, Ge, Lt or Le
                  rule: self == oldSelf || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op !=
                    'Gt' && x.matchName.op != 'Ge' && x.matchName.op != 'Lt' && x.matchName.op
                    != 'Le' || !has(x.matchName.value) || size(x.matchName.value)
                    == 1)) || x3 in oldSelf || oldSelf.exists(o, [x3.?annotations]
                    == [o.?annotations] && [x3.?extendedResources] == [o.?extendedResources]
                    && [x3.?labels] == [o.?labels] && [x3.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x3.?matchAny] == [o.?matchAny]
                    && [x3.?matchFeatures] == [o.?matchFeatures] && [x3.?name.orValue('')]
                    == [o.?name.orValue('')] && [x3.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x3.?vars] == [o.?vars] && [x3.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchFeatures[*].matchExpressions[*].value must
                    have exactly 1 item when op is Gt, Ge, Lt or Le
                  messageExpression: self.map(x2, has(x2.matchFeatures) && !x2.matchFeatures.all(x,
                    !has(x.matchExpressions) || x.matchExpressions.all(k, x.matchExpressions[k].op
                    != 'Gt' && x.matchExpressions[k].op != 'Ge' && x.matchExpressions[k].op
                    != 'Lt' && x.matchExpressions[k].op != 'Le' || !has(x.matchExpressions[k].value)
                    || size(x.matchExpressions[k].value) == 1)), x2.matchFeatures.map(x,
                    has(x.matchExpressions) && !x.matchExpressions.all(k, x.matchExpressions[k].op
                    != 'Gt' && x.matchExpressions[k].op != 'Ge' && x.matchExpressions[k].op
                    != 'Lt' && x.matchExpressions[k].op != 'Le' || !has(x.matchExpressions[k].value)
                    || size(x.matchExpressions[k].value) == 1), x.matchExpressions.map(k,
                    (x.matchExpressions[k].op == 'Gt' || x.matchExpressions[k].op
                    == 'Ge' || x.matchExpressions[k].op == 'Lt' || x.matchExpressions[k].op
                    == 'Le') && has(x.matchExpressions[k].value) && size(x.matchExpressions[k].value)
                    != 1, '%s, but found key "%s"'.format(['rules[*].matchFeatures[*].matchExpressions[*].value
                    must have exactly 1 item when op is Gt, Ge, Lt or Le', k]))[0])[0])[0]
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x2, !has(x2.matchFeatures)
                    || x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op != 'Gt' && x.matchExpressions[k].op !=
                    'Ge' && x.matchExpressions[k].op != 'Lt' && x.matchExpressions[k].op
                    != 'Le' || !has(x.matchExpressions[k].value) || size(x.matchExpressions[k].value)
                    == 1)))
                - message: rules[*].matchFeatures[*].matchExpressions[*].value must
                    have exactly 1 item when op is Gt, Ge, Lt or Le
                  rule: self == oldSelf || self.all(x2, !has(x2.matchFeatures) ||
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op != 'Gt' && x.matchExpressions[k].op !=
                    'Ge' && x.matchExpressions[k].op != 'Lt' && x.matchExpressions[k].op
                    != 'Le' || !has(x.matchExpressions[k].value) || size(x.matchExpressions[k].value)
                    == 1)) || x2 in oldSelf || oldSelf.exists(o, [x2.?annotations]
                    == [o.?annotations] && [x2.?extendedResources] == [o.?extendedResources]
                    && [x2.?labels] == [o.?labels] && [x2.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x2.?matchAny] == [o.?matchAny]
                    && [x2.?matchFeatures] == [o.?matchFeatures] && [x2.?name.orValue('')]
                    == [o.?name.orValue('')] && [x2.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x2.?vars] == [o.?vars] && [x2.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchFeatures[*].matchName.value must have exactly
                    1 item when op is Gt, Ge, Lt or Le
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x2, !has(x2.matchFeatures)
                    || x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op
                    != 'Gt' && x.matchName.op != 'Ge' && x.matchName.op != 'Lt' &&
                    x.matchName.op != 'Le' || !has(x.matchName.value) || size(x.matchName.value)
                    == 1))
                - message: rules[*].matchFeatures[*].matchName.value must have exactly
                    1 item when op is Gt, Ge, Lt or Le
                  rule: self == oldSelf || self.all(x2, !has(x2.matchFeatures) ||
                    x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op !=
                    'Gt' && x.matchName.op != 'Ge' && x.matchName.op != 'Lt' && x.matchName.op
                    != 'Le' || !has(x.matchName.value) || size(x.matchName.value)
                    == 1) || x2 in oldSelf || oldSelf.exists(o, [x2.?annotations]
                    == [o.?annotations] && [x2.?extendedResources] == [o.?extendedResources]
                    && [x2.?labels] == [o.?labels] && [x2.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x2.?matchAny] == [o.?matchAny]
                    && [x2.?matchFeatures] == [o.?matchFeatures] && [x2.?name.orValue('')]
                    == [o.?name.orValue('')] && [x2.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x2.?vars] == [o.?vars] && [x2.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].value
                    must have exactly 2 items when op is GtLt or GeLe
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op != 'GtLt' && x.matchExpressions[k].op
                    != 'GeLe' || !has(x.matchExpressions[k].value) || size(x.matchExpressions[k].value)
                    == 2))))
                - message: rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].value
                    must have exactly 2 items when op is GtLt or GeLe
                  rule: self == oldSelf || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op != 'GtLt' && x.matchExpressions[k].op
                    != 'GeLe' || !has(x.matchExpressions[k].value) || size(x.matchExpressions[k].value)
                    == 2))) || x3 in oldSelf || oldSelf.exists(o, [x3.?annotations]
                    == [o.?annotations] && [x3.?extendedResources] == [o.?extendedResources]
                    && [x3.?labels] == [o.?labels] && [x3.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x3.?matchAny] == [o.?matchAny]
                    && [x3.?matchFeatures] == [o.?matchFeatures] && [x3.?name.orValue('')]
                    == [o.?name.orValue('')] && [x3.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x3.?vars] == [o.?vars] && [x3.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchAny[*].matchFeatures[*].matchName.value must
                    have exactly 2 items when op is GtLt or GeLe
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op !=
                    'GtLt' && x.matchName.op != 'GeLe' || !has(x.matchName.value)
                    || size(x.matchName.value) == 2)))
                - message: rules[*].matchAny[*].matchFeatures[*].matchName.value must
                    have exactly 2 items when op is GtLt or GeLe
                  rule: self == oldSelf || self.all(x3, !has(x3.matchAny) || x3.matchAny.all(x2,
                    x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op !=
                    'GtLt' && x.matchName.op != 'GeLe' || !has(x.matchName.value)
                    || size(x.matchName.value) == 2)) || x3 in oldSelf || oldSelf.exists(o,
                    [x3.?annotations] == [o.?annotations] && [x3.?extendedResources]
                    == [o.?extendedResources] && [x3.?labels] == [o.?labels] && [x3.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x3.?matchAny] == [o.?matchAny]
                    && [x3.?matchFeatures] == [o.?matchFeatures] && [x3.?name.orValue('')]
                    == [o.?name.orValue('')] && [x3.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x3.?vars] == [o.?vars] && [x3.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchFeatures[*].matchExpressions[*].value must
                    have exactly 2 items when op is GtLt or GeLe
                  messageExpression: self.map(x2, has(x2.matchFeatures) && !x2.matchFeatures.all(x,
                    !has(x.matchExpressions) || x.matchExpressions.all(k, x.matchExpressions[k].op
                    != 'GtLt' && x.matchExpressions[k].op != 'GeLe' || !has(x.matchExpressions[k].value)
                    || size(x.matchExpressions[k].value) == 2)), x2.matchFeatures.map(x,
                    has(x.matchExpressions) && !x.matchExpressions.all(k, x.matchExpressions[k].op
                    != 'GtLt' && x.matchExpressions[k].op != 'GeLe' || !has(x.matchExpressions[k].value)
                    || size(x.matchExpressions[k].value) == 2), x.matchExpressions.map(k,
                    (x.matchExpressions[k].op == 'GtLt' || x.matchExpressions[k].op
                    == 'GeLe') && has(x.matchExpressions[k].value) && size(x.matchExpressions[k].value)
                    != 2, '%s, but found key "%s"'.format(['rules[*].matchFeatures[*].matchExpressions[*].value
                    must have exactly 2 items when op is GtLt or GeLe', k]))[0])[0])[0]
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x2, !has(x2.matchFeatures)
                    || x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op != 'GtLt' && x.matchExpressions[k].op
                    != 'GeLe' || !has(x.matchExpressions[k].value) || size(x.matchExpressions[k].value)
                    == 2)))
                - message: rules[*].matchFeatures[*].matchExpressions[*].value must
                    have exactly 2 items when op is GtLt or GeLe
                  rule: self == oldSelf || self.all(x2, !has(x2.matchFeatures) ||
                    x2.matchFeatures.all(x, !has(x.matchExpressions) || x.matchExpressions.all(k,
                    x.matchExpressions[k].op != 'GtLt' && x.matchExpressions[k].op
                    != 'GeLe' || !has(x.matchExpressions[k].value) || size(x.matchExpressions[k].value)
                    == 2)) || x2 in oldSelf || oldSelf.exists(o, [x2.?annotations]
                    == [o.?annotations] && [x2.?extendedResources] == [o.?extendedResources]
                    && [x2.?labels] == [o.?labels] && [x2.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x2.?matchAny] == [o.?matchAny]
                    && [x2.?matchFeatures] == [o.?matchFeatures] && [x2.?name.orValue('')]
                    == [o.?name.orValue('')] && [x2.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x2.?vars] == [o.?vars] && [x2.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
                - message: rules[*].matchFeatures[*].matchName.value must have exactly
                    2 items when op is GtLt or GeLe
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || self.all(x2, !has(x2.matchFeatures)
                    || x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op
                    != 'GtLt' && x.matchName.op != 'GeLe' || !has(x.matchName.value)
                    || size(x.matchName.value) == 2))
                - message: rules[*].matchFeatures[*].matchName.value must have exactly
                    2 items when op is GtLt or GeLe
                  rule: self == oldSelf || self.all(x2, !has(x2.matchFeatures) ||
                    x2.matchFeatures.all(x, !has(x.matchName) || x.matchName.op !=
                    'GtLt' && x.matchName.op != 'GeLe' || !has(x.matchName.value)
                    || size(x.matchName.value) == 2) || x2 in oldSelf || oldSelf.exists(o,
                    [x2.?annotations] == [o.?annotations] && [x2.?extendedResources]
                    == [o.?extendedResources] && [x2.?labels] == [o.?labels] && [x2.?labelsTemplate.orValue('')]
                    == [o.?labelsTemplate.orValue('')] && [x2.?matchAny] == [o.?matchAny]
                    && [x2.?matchFeatures] == [o.?matchFeatures] && [x2.?name.orValue('')]
                    == [o.?name.orValue('')] && [x2.?taints.orValue([])] == [o.?taints.orValue([])]
                    && [x2.?vars] == [o.?vars] && [x2.?varsTemplate.orValue('')] ==
                    [o.?varsTemplate.orValue('')]))
            required:
            - rules
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
