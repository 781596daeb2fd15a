# An owner and a standby for one shard, on NATS JetStream. No cluster has run these manifests.
#
#   kubectl create secret generic muster --from-literal=backend-key=... --from-literal=admin-key=... \
#     --from-literal=game-server-key=...
#   kubectl apply -f muster.yaml
#
# To deploy a new image, apply it, delete the standby's pod, wait until that runs again, and then
# delete the owner's.
apiVersion: v1
kind: ConfigMap
metadata:
  name: muster
data:
  rules.toml: |
    [modes.1v1]
    [modes.2v2]
    team_size = 2
---
# Backends use this one. Only the owner is ready, so it leads there.
apiVersion: v1
kind: Service
metadata:
  name: muster
spec:
  selector: {app: muster}
  ports:
    - {name: protocol, port: 7600}
    - {name: api, port: 7680}
---
# It has both pods, for Prometheus.
apiVersion: v1
kind: Service
metadata:
  name: muster-nodes
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: muster}
  ports:
    - {name: monitor, port: 9600}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: muster
spec:
  serviceName: muster-nodes
  replicas: 2
  # A standby is never ready, so nothing may wait for it to be.
  podManagementPolicy: Parallel
  updateStrategy: {type: OnDelete}
  selector:
    matchLabels: {app: muster}
  template:
    metadata:
      labels: {app: muster}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false  # They would set variables such as MUSTER_PORT.
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app: muster}
      containers:
        - name: muster
          image: registry.example/muster:0.1.0
          args:
            - serve
            - --config=/etc/muster/rules.toml
            - --listen=0.0.0.0:7600
            - --api=0.0.0.0:7680
            - --http=0.0.0.0:9600
            - --public-address=$(POD_IP)
            - --cluster=nats://nats:4222
            - --shard=main
            - --allocator=backend
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - name: MUSTER_BACKEND_KEY
              valueFrom: {secretKeyRef: {name: muster, key: backend-key}}
            - name: MUSTER_ADMIN_KEY
              valueFrom: {secretKeyRef: {name: muster, key: admin-key}}
            - name: MUSTER_GAME_SERVER_KEY
              valueFrom: {secretKeyRef: {name: muster, key: game-server-key}}
          livenessProbe:
            httpGet: {path: /healthz, port: 9600}
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: 9600}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 2
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: rules, mountPath: /etc/muster, readOnly: true}
      volumes:
        - name: rules
          configMap: {name: muster}
