# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# A pod that measures itself. Copy the bpfsched container into yours, and set `image` to where you
# pushed it. The namespace's Pod Security level must be privileged, to admit BPF and PERFMON.
apiVersion: v1
kind: Pod
metadata:
  name: app-with-bpfsched
  annotations:
    prometheus.io/scrape: "true"
    prometheus.io/port: "9477"
spec:
  automountServiceAccountToken: false
  containers:
    - name: app
      image: nginx
  initContainers:
    # With restartPolicy it is a sidecar: it starts before the app and ends after it. Before
    # Kubernetes 1.29, leave that out and list it under `containers`.
    - name: bpfsched
      restartPolicy: Always
      image: localhost/bpfsched:0.1.0
      args: [serve, --pod, --listen, ":9477"]
      ports:
        - name: bpfsched
          containerPort: 9477
      resources:
        requests:
          cpu: 10m
          memory: 48Mi
        limits:
          cpu: 500m
          memory: 128Mi
      # It has no readiness probe, which could take the app out of service.
      livenessProbe:
        httpGet: {path: /healthz, port: 9477}
        timeoutSeconds: 10
        periodSeconds: 30
        failureThreshold: 4
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        runAsGroup: 65534
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities:
          drop: [ALL]
          add: [BPF, PERFMON]
        # See daemonset.yaml for runtimes whose default forbids bpf().
        seccompProfile: {type: RuntimeDefault}
