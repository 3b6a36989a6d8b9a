name: Database
crdName: databases.policies.example.com
tests:
  onCreate:
    - name: a team's database
      initial: {metadata: {labels: {example.com/team: shop}}, spec: {replicas: 3}}
    - name: nobody's database
      initial: {spec: {replicas: 3}}
      expectedField: metadata.labels
    - name: too many replicas for the next release
      initial: {metadata: {labels: {example.com/team: shop}}, spec: {replicas: 11}}
      expectedWarning: "spec.replicas: must be at most 9"
    - name: the old field
      initial: {metadata: {labels: {example.com/team: shop}}, spec: {instances: 3}}
      expectedWarning: use replicas
  onUpdate:
    - name: one from before the label stays editable
      stored: true
      initial: {spec: {replicas: 3}}
      updated: {spec: {replicas: 5}}
    - name: the owner stays
      stored: true
      initial: {metadata: {annotations: {example.com/owner: shop}}, spec: {}}
      updated: {spec: {}}
      expectedError: immutable once set
