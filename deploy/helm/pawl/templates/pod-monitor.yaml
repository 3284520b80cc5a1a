{{- /* A ServiceMonitor would put its own "service" label in place of Pawl's. */}}
{{- if .Values.prometheus.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ .Release.Name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ toJson .Values.prometheus.podMonitor.labels }}
spec:
  selector: {{- include "pawl.anyOf" (list . "scheduler" "worker" "evaluator" "gpu-evaluator" "watchdog") | nindent 4 }}
  podMetricsEndpoints: [{ port: probes }]
{{- end }}
