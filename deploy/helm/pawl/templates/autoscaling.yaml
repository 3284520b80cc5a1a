{{- /*
Busy seats count beside waiting tasks. On depth alone, a fleet that had just caught up would shrink
and hand its work back. KEDA divides each figure by its threshold, and takes the largest as replicas.
*/}}
{{- $seats := dict "worker" (dict "agent" .Values.worker.seats) "evaluator" (dict "cpu" .Values.evaluator.seats "timed" 1) }}
{{- range $service, $lanes := $seats }}
{{- $own := get $.Values $service }}
{{- if $own.autoscaling.enabled }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "pawl.metadata" (list $ $service) | nindent 2 }}
spec:
  scaleTargetRef: { name: {{ $.Release.Name }}-{{ $service }} }
  minReplicaCount: {{ $own.replicas }}
  maxReplicaCount: {{ $own.autoscaling.maxReplicas }}
  triggers:
    {{- range $lane, $count := $lanes }}
    {{- $labels := printf "{namespace=%q,lane=%q}" $.Release.Namespace $lane }}
    - type: prometheus
      metricType: AverageValue
      metadata:
        serverAddress: {{ quote $.Values.prometheus.url }}
        query: sum(pawl_queue_depth{{ $labels }}) + (sum(pawl_seats_busy{{ $labels }}) or vector(0))
        threshold: {{ int $count | quote }}
        {{- /* A scheduler that is not being scraped is no reason to shrink. */}}
        ignoreNullValues: "false"
    {{- end }}
{{- end }}
{{- end }}
