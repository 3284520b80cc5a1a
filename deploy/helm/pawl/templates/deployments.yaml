{{- range $name := include "pawl.holders" . | splitList " " }}
{{- $service := list $ $name }}
{{- $own := get $.Values $name }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "pawl.metadata" $service | nindent 2 }}
spec:
  {{- if eq $name "watchdog" }}
  replicas: 1
  {{- else if not ($own.autoscaling).enabled }}
  replicas: {{ $own.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "pawl.selector" $service | nindent 6 }}
  template: {{- include "pawl.servicePod" $service | nindent 4 }}
{{- end }}
