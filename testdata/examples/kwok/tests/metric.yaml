name: Metric
crdName: metrics.kwok.example.com
tests:
  onCreate:
    - name: a path below /metrics
      initial: {spec: {path: /metrics/resource, metrics: []}}
    - name: another path
      initial: {spec: {path: /stats, metrics: []}}
      expectedField: spec.path
