{{- /* What values.schema.json cannot say, or cannot say clearly. */}}
{{- if not .Values.image }}
{{- fail "set image. Build deploy/Dockerfile, and push it to a registry that the cluster can pull from." }}
{{- end }}
{{- if not .Values.sandboxes.image }}
{{- fail "set sandboxes.image. Build shared/sandbox/default.Dockerfile, and push it to a registry that the cluster can pull from." }}
{{- end }}
{{- if eq (include "pawl.sandboxNamespace" .) .Release.Namespace }}
{{- fail "sandboxes.namespace must not be the release's own: whoever may create pods there can read the operator token." }}
{{- end }}
{{- if or (gt (len .Release.Name) 40) (not (regexMatch "^[a-z][a-z0-9-]*$" .Release.Name)) }}
{{- fail "the release's name begins those of Services. Start it with a letter, and use at most 40 letters, digits and hyphens." }}
{{- end }}
{{- if and .Values.worker.keys (not .Values.worker.envSecret) }}
{{- fail "worker.keys names variables, so set worker.envSecret to the Secret that holds them." }}
{{- end }}
{{- range $service := list "worker" "evaluator" }}
{{- $own := get $.Values $service }}
{{- if $own.autoscaling.enabled }}
{{- if not $.Values.prometheus.url }}
{{- fail (printf "%s.autoscaling needs prometheus.url, where KEDA reads the queues' depth." $service) }}
{{- end }}
{{- if or (lt (int $own.replicas) 1) (gt (int $own.replicas) (int $own.autoscaling.maxReplicas)) }}
{{- fail (printf "with autoscaling, %s.replicas must be from 1 to %s.autoscaling.maxReplicas." $service $service) }}
{{- end }}
{{- end }}
{{- end }}
