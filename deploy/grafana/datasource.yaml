# Put this in Grafana's provisioning/datasources/. Set the URL, and give Grafana the token of
# `serve --token-file` in the environment variable PPROF_DIFF_TOKEN.
apiVersion: 1
datasources:
  - name: pprof-diff
    uid: pprof-diff
    type: grafana-pyroscope-datasource
    access: proxy
    url: http://localhost:4040
    basicAuth: true
    basicAuthUser: grafana
    secureJsonData:
      basicAuthPassword: $PPROF_DIFF_TOKEN
    jsonData:
      minStep: 1m # as often as profiles are collected
