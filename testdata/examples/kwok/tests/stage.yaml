name: Stage
crdName: stages.kwok.example.com
tests:
  onCreate:
    - name: each kind of expression
      initial: {spec: {resourceRef: {kind: Pod}, selector: {matchExpressions: [{key: .a, operator: In, values: [b]}, {jq: {key: .a, operator: Exists}}, {cel: {expression: "true"}}]}}}
    - name: jitter below the duration
      initial: {spec: {resourceRef: {kind: Pod}, delay: {durationMilliseconds: 1000, jitterDurationMilliseconds: 10}}}
    - name: a step that deletes
      initial: {spec: {resourceRef: {kind: Pod}, steps: [{delete: true}]}}
    - name: a step that does nothing
      initial: {spec: {resourceRef: {kind: Pod}, steps: [{delete: false}]}}
      expectedField: spec.steps[0]
    - name: an empty expression
      initial: {spec: {resourceRef: {kind: Pod}, selector: {matchExpressions: [{}]}}}
      expectedField: spec.selector.matchExpressions[0]
    - name: both key and cel
      initial: {spec: {resourceRef: {kind: Pod}, selector: {matchExpressions: [{key: .a, operator: Exists, cel: {expression: "true"}}]}}}
      expectedField: spec.selector.matchExpressions[0]
    - name: a key with no operator
      initial: {spec: {resourceRef: {kind: Pod}, selector: {matchExpressions: [{key: .a}]}}}
      expectedField: spec.selector.matchExpressions[0].operator
    - name: an unknown operator
      initial: {spec: {resourceRef: {kind: Pod}, selector: {matchExpressions: [{key: .a, operator: Gt}]}}}
      expectedField: spec.selector.matchExpressions[0].operator
    - name: In with no values
      initial: {spec: {resourceRef: {kind: Pod}, selector: {matchExpressions: [{key: .a, operator: In}]}}}
      expectedField: spec.selector.matchExpressions[0].values
    - name: NotIn with an empty list
      initial: {spec: {resourceRef: {kind: Pod}, selector: {matchExpressions: [{key: .a, operator: NotIn, values: []}]}}}
      expectedField: spec.selector.matchExpressions[0].values
    - name: Exists with values
      initial: {spec: {resourceRef: {kind: Pod}, selector: {matchExpressions: [{key: .a, operator: Exists, values: [b]}]}}}
      expectedField: spec.selector.matchExpressions[0].values
    - name: an unknown operator in jq
      initial: {spec: {resourceRef: {kind: Pod}, selector: {matchExpressions: [{jq: {key: .a, operator: Gt}}]}}}
      expectedField: spec.selector.matchExpressions[0].jq.operator
    - name: In with no values in jq
      initial: {spec: {resourceRef: {kind: Pod}, selector: {matchExpressions: [{jq: {key: .a, operator: In}}]}}}
      expectedField: spec.selector.matchExpressions[0].jq.values
    - name: NotIn with an empty list in jq
      initial: {spec: {resourceRef: {kind: Pod}, selector: {matchExpressions: [{jq: {key: .a, operator: NotIn, values: []}}]}}}
      expectedField: spec.selector.matchExpressions[0].jq.values
    - name: Exists with values in jq
      initial: {spec: {resourceRef: {kind: Pod}, selector: {matchExpressions: [{jq: {key: .a, operator: Exists, values: [b]}}]}}}
      expectedField: spec.selector.matchExpressions[0].jq.values
