{{- $namespace := include "pawl.sandboxNamespace" . }}
{{- if .Values.sandboxes.createNamespace }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote $namespace }}
  {{- /* Without this, the right to create pods would be the right to take over a node. */}}
  labels: { pod-security.kubernetes.io/enforce: restricted }
{{- end }}
{{- range $service := include "pawl.holders" . | splitList " " }}
{{- $name := printf "%s-%s" $.Release.Name $service }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "pawl.metadata" (list $ $service) | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: {{ $name }}, namespace: {{ quote $namespace }} }
rules:
  {{- if eq $service "watchdog" }}
  - { apiGroups: [""], resources: [pods], verbs: [list, delete] }
  {{- else }}
  - { apiGroups: [""], resources: [pods], verbs: [create, get, list, delete] }
  - { apiGroups: [""], resources: [pods/exec], verbs: [get, create] }
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: {{ $name }}, namespace: {{ quote $namespace }} }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects: [{ kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote $.Release.Namespace }} }]
{{- end }}
