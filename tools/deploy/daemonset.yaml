# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# One bpfsched on each node, which measures every cgroup there. Set `image` to where you pushed it.
apiVersion: v1
kind: Namespace
metadata:
  name: bpfsched
  labels:
    # The baseline level admits neither BPF nor PERFMON.
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: bpfsched
  namespace: bpfsched
  labels:
    app.kubernetes.io/name: bpfsched
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: bpfsched
  template:
    metadata:
      labels:
        app.kubernetes.io/name: bpfsched
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9477"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 5
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      containers:
        - name: bpfsched
          image: localhost/bpfsched:0.1.0
          args: [serve, --listen, ":9477"]
          ports:
            - name: metrics
              containerPort: 9477
          resources:
            requests:
              cpu: 20m
              memory: 64Mi
            limits:
              # A scrape must fit one period's quota, or it is itself throttled.
              cpu: "1"
              memory: 192Mi
          readinessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            # Patient, because a starved node is when the figures matter.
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
            # containerd's default allows bpf() to CAP_BPF. If `bpfsched check` finds that yours does
            # not, copy seccomp.json to /var/lib/kubelet/seccomp/bpfsched.json on each node and use
            # {type: Localhost, localhostProfile: bpfsched.json}.
            seccompProfile: {type: RuntimeDefault}
