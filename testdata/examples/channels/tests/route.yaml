name: Route, standard
crdName: routes.channels.example.com
tests:
  onCreate:
    - name: forwarding
      initial: {spec: {action: Forward, forward: web}}
    - name: a redirect with no URL
      initial: {spec: {action: Redirect}}
      expectedField: spec.redirect
    - name: mirroring is experimental
      initial: {spec: {action: Mirror}}
      expectedField: spec.action
