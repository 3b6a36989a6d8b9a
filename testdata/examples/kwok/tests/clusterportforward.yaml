name: ClusterPortForward
crdName: clusterportforwards.kwok.example.com
tests:
  onCreate:
    - name: a target, a command, or both
      initial: {spec: {forwards: [{target: {port: 1, address: a}}, {command: [nc]}, {ports: [65535], command: [nc], target: {port: 80, address: a}}]}}
    - name: neither target nor command
      initial: {spec: {forwards: [{ports: [80]}]}}
      expectedField: spec.forwards[0]
    - name: port 0
      initial: {spec: {forwards: [{ports: [0], command: [nc]}]}}
      expectedField: spec.forwards[0].ports[0]
    - name: port 65536
      initial: {spec: {forwards: [{ports: [65536], command: [nc]}]}}
      expectedField: spec.forwards[0].ports[0]
    - name: target port 0
      initial: {spec: {forwards: [{target: {port: 0, address: a}}]}}
      expectedField: spec.forwards[0].target.port
