# Flagger: a Canary that is promoted once the gate passes, and rolled back once it fails. While the
# gate is undecided, neither hook answers 200, and Flagger waits.
#
# Replace `shop` with your Deployment, `prod` with its namespace, and TOKEN with the server's token.
# Flagger cannot send a header, so whoever may read this object has that token too. Never put the
# write token here.
apiVersion: flagger.app/v1beta1
kind: Canary
metadata:
  name: shop
  namespace: prod
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  service: {port: 8080}
  analysis:
    interval: 1m
    threshold: 5
    stepWeight: 10
    maxWeight: 50
    webhooks:
      - name: pprof-diff-promote
        type: confirm-promotion
        url: http://flagger:TOKEN@pprof-diff.pprof-diff.svc:4040/api/v1/flagger/promote
        timeout: 25s
        # Flagger runs the stable pods as shop-primary, which is another service to the collector.
        metadata:
          base: shop-primary@current{namespace="prod"}
          new: shop@current{namespace="prod"}
      - name: pprof-diff-rollback
        type: rollback
        url: http://flagger:TOKEN@pprof-diff.pprof-diff.svc:4040/api/v1/flagger/rollback
        timeout: 25s
        metadata:
          base: shop-primary@current{namespace="prod"}
          new: shop@current{namespace="prod"}
