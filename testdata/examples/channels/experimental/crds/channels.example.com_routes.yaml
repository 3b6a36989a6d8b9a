---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: routes.channels.example.com
spec:
  group: channels.example.com
  names:
    kind: Route
    listKind: RouteList
    plural: routes
    singular: route
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Route sends requests on.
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
            description: RouteSpec is what to do with a request.
            properties:
              action:
                description: Action chooses one of the fields below.
                enum:
                - Forward
                - Redirect
                - Mirror
                type: string
              forward:
                description: Forward names the service that answers.
                type: string
              mirror:
                description: Mirror names the service that gets a copy.
                type: string
              redirect:
                description: Redirect is the URL that the client is sent to.
                type: string
              retries:
                description: Retries is how often a failed request is sent again.
                format: int32
                maximum: 5
                minimum: 1
                type: integer
            required:
            - action
            type: object
            x-kubernetes-validations:
            - fieldPath: .forward
              message: must be set when action is Forward
              optionalOldSelf: true
              reason: FieldValueRequired
              rule: oldSelf.hasValue() || self.action != 'Forward' || has(self.forward)
            - fieldPath: .forward
              message: must be set when action is Forward
              reason: FieldValueRequired
              rule: '[self.?action.orValue('''')] == [oldSelf.?action.orValue('''')]
                && !has(oldSelf.forward) || self.action != ''Forward'' || has(self.forward)'
            - fieldPath: .forward
              message: must not be set unless action is Forward
              optionalOldSelf: true
              reason: FieldValueForbidden
              rule: oldSelf.hasValue() || self.action == 'Forward' || !has(self.forward)
            - fieldPath: .forward
              message: must not be set unless action is Forward
              reason: FieldValueForbidden
              rule: '[self.?action.orValue('''')] == [oldSelf.?action.orValue('''')]
                && has(oldSelf.forward) || self.action == ''Forward'' || !has(self.forward)'
            - fieldPath: .mirror
              message: must be set when action is Mirror
              optionalOldSelf: true
              reason: FieldValueRequired
              rule: oldSelf.hasValue() || self.action != 'Mirror' || has(self.mirror)
            - fieldPath: .mirror
              message: must be set when action is Mirror
              reason: FieldValueRequired
              rule: '[self.?action.orValue('''')] == [oldSelf.?action.orValue('''')]
                && !has(oldSelf.mirror) || self.action != ''Mirror'' || has(self.mirror)'
            - fieldPath: .mirror
              message: must not be set unless action is Mirror
              optionalOldSelf: true
              reason: FieldValueForbidden
              rule: oldSelf.hasValue() || self.action == 'Mirror' || !has(self.mirror)
            - fieldPath: .mirror
              message: must not be set unless action is Mirror
              reason: FieldValueForbidden
              rule: '[self.?action.orValue('''')] == [oldSelf.?action.orValue('''')]
                && has(oldSelf.mirror) || self.action == ''Mirror'' || !has(self.mirror)'
            - fieldPath: .redirect
              message: must be set when action is Redirect
              optionalOldSelf: true
              reason: FieldValueRequired
              rule: oldSelf.hasValue() || self.action != 'Redirect' || has(self.redirect)
            - fieldPath: .redirect
              message: must be set when action is Redirect
              reason: FieldValueRequired
              rule: '[self.?action.orValue('''')] == [oldSelf.?action.orValue('''')]
                && !has(oldSelf.redirect) || self.action != ''Redirect'' || has(self.redirect)'
            - fieldPath: .redirect
              message: must not be set unless action is Redirect
              optionalOldSelf: true
              reason: FieldValueForbidden
              rule: oldSelf.hasValue() || self.action == 'Redirect' || !has(self.redirect)
            - fieldPath: .redirect
              message: must not be set unless action is Redirect
              reason: FieldValueForbidden
              rule: '[self.?action.orValue('''')] == [oldSelf.?action.orValue('''')]
                && has(oldSelf.redirect) || self.action == ''Redirect'' || !has(self.redirect)'
        required:
        - spec
        type: object
    served: true
    storage: true
