name: NodeFeatureRule
crdName: nodefeaturerules.nfd.example.com
tests:
  onCreate:
    - name: a rule that uses everything
      initial: {spec: {rules: [{name: r, labels: {example.com/gpu: "@pci.device.class"}, annotations: {a: b}, taints: [{key: k, effect: NoSchedule}], matchFeatures: [{feature: f, matchExpressions: {a: {op: Exists}, b: {op: In, value: [x]}, c: {op: GeLe, value: ["1", "2"], type: version}}}]}]}}
    - name: an empty name
      initial: {spec: {rules: [{name: ""}]}}
      expectedField: spec.rules[0].name
    - name: a label key with a space
      initial: {spec: {rules: [{name: r, labels: {"a b": c}}]}}
      expectedField: spec.rules[0].labels
    - name: an annotation key with two slashes
      initial: {spec: {rules: [{name: r, annotations: {a/b/c: d}}]}}
      expectedField: spec.rules[0].annotations
    - name: an unknown taint effect
      initial: {spec: {rules: [{name: r, taints: [{key: k, effect: Never}]}]}}
      expectedField: spec.rules[0].taints[0].effect
    - name: Exists with a value, as an expression
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchExpressions: {e: {op: Exists, value: [x]}}}]}]}}
      expectedField: spec.rules[0].matchFeatures[0].matchExpressions
    - name: In with no value, as an expression
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchExpressions: {e: {op: In}}}]}]}}
      expectedField: spec.rules[0].matchFeatures[0].matchExpressions
    - name: InRegexp with an empty list, as an expression
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchExpressions: {e: {op: InRegexp, value: []}}}]}]}}
      expectedField: spec.rules[0].matchFeatures[0].matchExpressions
    - name: Gt with two values, as an expression
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchExpressions: {e: {op: Gt, value: ["1", "2"]}}}]}]}}
      expectedField: spec.rules[0].matchFeatures[0].matchExpressions
    - name: GtLt with one value, as an expression
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchExpressions: {e: {op: GtLt, value: ["1"]}}}]}]}}
      expectedField: spec.rules[0].matchFeatures[0].matchExpressions
    - name: an unknown type, as an expression
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchExpressions: {e: {op: Exists, type: number}}}]}]}}
      expectedField: spec.rules[0].matchFeatures[0].matchExpressions
    - name: Exists with a value, as a name
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: Exists, value: [x]}}]}]}}
      expectedField: spec.rules[0].matchFeatures[0].matchName
    - name: In with no value, as a name
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: In}}]}]}}
      expectedField: spec.rules[0].matchFeatures[0].matchName
    - name: InRegexp with an empty list, as a name
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: InRegexp, value: []}}]}]}}
      expectedField: spec.rules[0].matchFeatures[0].matchName
    - name: Gt with two values, as a name
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: Gt, value: ["1", "2"]}}]}]}}
      expectedField: spec.rules[0].matchFeatures[0].matchName
    - name: GtLt with one value, as a name
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: GtLt, value: ["1"]}}]}]}}
      expectedField: spec.rules[0].matchFeatures[0].matchName
    - name: an unknown type, as a name
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: Exists, type: number}}]}]}}
      expectedField: spec.rules[0].matchFeatures[0].matchName
    - name: Exists with a value, as an expression in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchExpressions: {e: {op: Exists, value: [x]}}}]}]}]}}
      expectedField: spec.rules[0].matchAny[0].matchFeatures[0].matchExpressions
    - name: In with no value, as an expression in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchExpressions: {e: {op: In}}}]}]}]}}
      expectedField: spec.rules[0].matchAny[0].matchFeatures[0].matchExpressions
    - name: InRegexp with an empty list, as an expression in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchExpressions: {e: {op: InRegexp, value: []}}}]}]}]}}
      expectedField: spec.rules[0].matchAny[0].matchFeatures[0].matchExpressions
    - name: Gt with two values, as an expression in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchExpressions: {e: {op: Gt, value: ["1", "2"]}}}]}]}]}}
      expectedField: spec.rules[0].matchAny[0].matchFeatures[0].matchExpressions
    - name: GtLt with one value, as an expression in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchExpressions: {e: {op: GtLt, value: ["1"]}}}]}]}]}}
      expectedField: spec.rules[0].matchAny[0].matchFeatures[0].matchExpressions
    - name: an unknown type, as an expression in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchExpressions: {e: {op: Exists, type: number}}}]}]}]}}
      expectedField: spec.rules[0].matchAny[0].matchFeatures[0].matchExpressions
    - name: Exists with a value, as a name in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchName: {op: Exists, value: [x]}}]}]}]}}
      expectedField: spec.rules[0].matchAny[0].matchFeatures[0].matchName
    - name: In with no value, as a name in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchName: {op: In}}]}]}]}}
      expectedField: spec.rules[0].matchAny[0].matchFeatures[0].matchName
    - name: InRegexp with an empty list, as a name in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchName: {op: InRegexp, value: []}}]}]}]}}
      expectedField: spec.rules[0].matchAny[0].matchFeatures[0].matchName
    - name: Gt with two values, as a name in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchName: {op: Gt, value: ["1", "2"]}}]}]}]}}
      expectedField: spec.rules[0].matchAny[0].matchFeatures[0].matchName
    - name: GtLt with one value, as a name in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchName: {op: GtLt, value: ["1"]}}]}]}]}}
      expectedField: spec.rules[0].matchAny[0].matchFeatures[0].matchName
    - name: an unknown type, as a name in matchAny
      initial: {spec: {rules: [{name: r, matchAny: [{matchFeatures: [{feature: f, matchName: {op: Exists, type: number}}]}]}]}}
      expectedField: spec.rules[0].matchAny[0].matchFeatures[0].matchName
  onUpdate:
    - name: a stored invalid rule can be relabelled
      stored: true
      initial: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: In}}]}]}}
      updated: {metadata: {labels: {team: a}}, spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: In}}]}]}}
    - name: a stored invalid rule can drop its finalizer
      stored: true
      initial: {metadata: {finalizers: [example.com/hold]}, spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: In}}]}]}}
      updated: {spec: {rules: [{name: r, matchFeatures: [{feature: f, matchName: {op: In}}]}]}}
