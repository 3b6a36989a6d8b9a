name: NodeFeatureRule
crdName: nodefeaturerules.nfd.example.com
tests:
  onCreate:
    - name: a rule that uses everything
      initial: {spec: {rules: [{name: r, labels: {example.com/gpu: "@pci.device.class"}, annotations: {a: b}, taints: [{key: k, effect: NoSchedule}], matchFeatures: [{feature: f, matchExpressions: {a: {op: Exists}, b: {op: In, value: [x]}, c: {op: GeLe, value: ["1", "2"], type: version}}}]}]}}
    - name: an empty name
      initial: {spec: {rules: [{name: ""}]}}
      expectedError: "rules[*].name must not be empty"
    - name: a label key with a space
      initial: {spec: {rules: [{name: r, labels: {"a b": c}}]}}
      expectedError: "rules[*].labels must be a qualified name"
    - name: an annotation key with two slashes
      initial: {spec: {rules: [{name: r, annotations: {a/b/c: d}}]}}
      expectedError: "rules[*].annotations must be a qualified name"
    - name: an unknown taint effect
      initial: {spec: {rules: [{name: r, taints: [{key: k, effect: Never}]}]}}
      expectedError: "rules[*].taints[*].effect must be NoSchedule"
    - name: Exists with a value, as an expression
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchExpressions: {e: {op: Exists, value: [x]}}}]}]}}
      expectedError: "rules[*].matchFeatures[*].matchExpressions[*].value must be empty"
    - name: In with no value, as an expression
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchExpressions: {e: {op: In}}}]}]}}
      expectedError: "rules[*].matchFeatures[*].matchExpressions[*].value must be set"
    - name: InRegexp with an empty list, as an expression
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchExpressions: {e: {op: InRegexp, value: []}}}]}]}}
      expectedError: "rules[*].matchFeatures[*].matchExpressions[*].value must not be empty"
    - name: Gt with two values, as an expression
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchExpressions: {e: {op: Gt, value: ["1", "2"]}}}]}]}}
      expectedError: "rules[*].matchFeatures[*].matchExpressions[*].value must have exactly 1 item"
    - name: GtLt with one value, as an expression
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchExpressions: {e: {op: GtLt, value: ["1"]}}}]}]}}
      expectedError: "rules[*].matchFeatures[*].matchExpressions[*].value must have exactly 2 items"
    - name: an unknown type, as an expression
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchExpressions: {e: {op: Exists, type: number}}}]}]}}
      expectedError: "rules[*].matchFeatures[*].matchExpressions[*].type must be"
    - name: Exists with a value, as a name
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: Exists, value: [x]}}]}]}}
      expectedError: "rules[*].matchFeatures[*].matchName.value must be empty"
    - name: In with no value, as a name
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: In}}]}]}}
      expectedError: "rules[*].matchFeatures[*].matchName.value must be set"
    - name: InRegexp with an empty list, as a name
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: InRegexp, value: []}}]}]}}
      expectedError: "rules[*].matchFeatures[*].matchName.value must not be empty"
    - name: Gt with two values, as a name
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: Gt, value: ["1", "2"]}}]}]}}
      expectedError: "rules[*].matchFeatures[*].matchName.value must have exactly 1 item"
    - name: GtLt with one value, as a name
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: GtLt, value: ["1"]}}]}]}}
      expectedError: "rules[*].matchFeatures[*].matchName.value must have exactly 2 items"
    - name: an unknown type, as a name
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: Exists, type: number}}]}]}}
      expectedError: "rules[*].matchFeatures[*].matchName.type must be"
    - name: Exists with a value, as an expression in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchExpressions: {e: {op: Exists, value: [x]}}}]}]}]}}
      expectedError: "rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].value must be empty"
    - name: In with no value, as an expression in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchExpressions: {e: {op: In}}}]}]}]}}
      expectedError: "rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].value must be set"
    - name: InRegexp with an empty list, as an expression in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchExpressions: {e: {op: InRegexp, value: []}}}]}]}]}}
      expectedError: "rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].value must not be empty"
    - name: Gt with two values, as an expression in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchExpressions: {e: {op: Gt, value: ["1", "2"]}}}]}]}]}}
      expectedError: "rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].value must have exactly 1 item"
    - name: GtLt with one value, as an expression in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchExpressions: {e: {op: GtLt, value: ["1"]}}}]}]}]}}
      expectedError: "rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].value must have exactly 2 items"
    - name: an unknown type, as an expression in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchExpressions: {e: {op: Exists, type: number}}}]}]}]}}
      expectedError: "rules[*].matchAny[*].matchFeatures[*].matchExpressions[*].type must be"
    - name: Exists with a value, as a name in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchName: {op: Exists, value: [x]}}]}]}]}}
      expectedError: "rules[*].matchAny[*].matchFeatures[*].matchName.value must be empty"
    - name: In with no value, as a name in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchName: {op: In}}]}]}]}}
      expectedError: "rules[*].matchAny[*].matchFeatures[*].matchName.value must be set"
    - name: InRegexp with an empty list, as a name in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchName: {op: InRegexp, value: []}}]}]}]}}
      expectedError: "rules[*].matchAny[*].matchFeatures[*].matchName.value must not be empty"
    - name: Gt with two values, as a name in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchName: {op: Gt, value: ["1", "2"]}}]}]}]}}
      expectedError: "rules[*].matchAny[*].matchFeatures[*].matchName.value must have exactly 1 item"
    - name: GtLt with one value, as a name in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchName: {op: GtLt, value: ["1"]}}]}]}]}}
      expectedError: "rules[*].matchAny[*].matchFeatures[*].matchName.value must have exactly 2 items"
    - name: an unknown type, as a name in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchName: {op: Exists, type: number}}]}]}]}}
      expectedError: "rules[*].matchAny[*].matchFeatures[*].matchName.type must be"
  onUpdate:
    - name: a stored invalid rule can be relabelled
      stored: true
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: In}}]}]}}
      updated: {metadata: {labels: {team: a}}, spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: In}}]}]}}
    - name: a stored invalid rule can drop its finalizer
      stored: true
      initial: {metadata: {finalizers: [example.com/hold]}, spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: In}}]}]}}
      updated: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: In}}]}]}}
    - name: a valid rule can be added beside a stored invalid one
      stored: true
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: In}}]}]}}
      updated: {spec: {rules: [{name: new}, {name: r, matchFeatures: [{feature: f, matchName: {op: In}}]}]}}
    - name: but the invalid one must be mended when it is edited
      stored: true
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: In}}]}]}}
      updated: {spec: {rules: [{name: r, matchFeatures: [{feature: g, matchName: {op: In}}]}]}}
      expectedField: spec.rules
