groups:
  - name: requests
    interval: 30s
    rules:
      - record: job:requests:rate5m
        expr: sum by (job) (rate(requests_total[5m]))
      - alert: Busy
        expr: job:requests:rate5m > 100
      - alert: Unreadable
        expr: sum(
