name: Route, experimental
crdName: routes.channels.example.com
tests:
  onCreate:
    - name: mirroring, with retries
      initial: {spec: {action: Mirror, mirror: audit, retries: 2}}
    - name: mirroring with no service
      initial: {spec: {action: Mirror}}
      expectedField: spec.mirror
    - name: too many retries
      initial: {spec: {action: Forward, forward: web, retries: 6}}
      expectedField: spec.retries
