{{- if not .Values.tokens.existingSecret }}
{{- $earlier := (lookup "v1" "Secret" .Release.Namespace (include "pawl.tokensSecret" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "pawl.metadata" (list . "tokens") | nindent 2 }}
  {{- /* The schedulers' volumes outlive the release too. */}}
  annotations: { helm.sh/resource-policy: keep }
data:
  {{- range list "operator" "viewer" "service" "redis" }}
  {{ . }}: {{ get $earlier . | default (randAlphaNum 48 | b64enc) | quote }}
  {{- end }}
{{- end }}
