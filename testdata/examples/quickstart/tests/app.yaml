name: App
crdName: apps.quickstart.example.com
tests:
  onCreate:
    - name: a named port and a percentage
      initial: {spec: {source: Image, image: nginx, port: https, maxSurge: 25%, voters: 3}}
    - name: an unknown port
      initial: {spec: {source: Image, image: nginx, port: 8080}}
      expectedField: spec.port
    - name: a surge over 100%
      initial: {spec: {source: Image, image: nginx, maxSurge: 150%}}
      expectedField: spec.maxSurge
    - name: an even number of voters
      initial: {spec: {source: Image, image: nginx, voters: 2}}
      expectedField: spec.voters
    - name: Git with no repository
      initial: {spec: {source: Git}}
      expectedField: spec.repository
    - name: Image with no image
      initial: {spec: {source: Image}}
      expectedField: spec.image
    - name: Git with an image
      initial: {spec: {source: Git, repository: "https://example.com/app", image: nginx}}
      expectedField: spec.image
    - name: Image with a repository
      initial: {spec: {source: Image, image: nginx, repository: "https://example.com/app"}}
      expectedField: spec.repository
    - name: a repository that is no URL
      initial: {spec: {source: Git, repository: "example.com/100%"}}
      expectedField: spec.repository
  onUpdate:
    - name: an app stored with two voters can change its image
      stored: true
      initial: {spec: {source: Image, image: a, voters: 2}}
      updated: {spec: {source: Image, image: b, voters: 2}}
    - name: but not to four voters
      stored: true
      initial: {spec: {source: Image, image: a, voters: 2}}
      updated: {spec: {source: Image, image: a, voters: 4}}
      expectedField: spec.voters
    - name: the storage class is fixed
      stored: true
      initial: {spec: {source: Image, image: a, storageClass: fast}}
      updated: {spec: {source: Image, image: a}}
      expectedField: spec.storageClass
