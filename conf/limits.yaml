# Limits of `promote` (gates) and `monitor`. docs/promotion.md and docs/monitoring.md list them.
# To change some permanently, copy this file to ./conf and add, for example:
#   gates:
#     max_calibration_error: 0.05
defaults:
  - creditlab_limits_schema
  - _self_
