metrics:
  - {name: orders, label: Orders, type: simple, type_params: {measure: order_count}}
  - name: revenue
    label: Sales
    description: What completed orders came to.
    type: simple
    type_params: {measure: order_value}
    filter: "{{ Dimension('sale__status') }} = 'completed'"
  - {name: refunded, label: Refunded, type: simple, type_params: {measure: refund_amount}}
  - {name: refunded_or_zero, label: Refunded or zero, type: simple, type_params: {measure: {name: refund_amount, fill_nulls_with: 0}}}

  # Filters
  - name: large_direct_orders
    label: Large direct orders
    type: simple
    type_params:
      measure: {name: order_count, filter: "{{ Dimension('sale__channel') }} = 'web' or {{ Dimension('sale__channel') }} = 'app'"}
    filter: "{{ Dimension('sale__is_large') }}"
  - name: german_units
    label: German units
    type: simple
    type_params: {measure: units_sold}
    filter: "{{ Dimension('customer__country', entity_path=['sale']) }} = 'Germany'"
  - name: orders_of_the_young
    label: Orders of the young
    type: simple
    type_params: {measure: order_count}
    filter: "{{ Dimension('customer__generation') }} = 'other'"
  - name: early_orders
    label: Early orders
    type: simple
    type_params: {measure: order_count}
    filter: "{{ TimeDimension('metric_time', 'day') }} <= '2023-03-31'"
  - name: orders_in_first_month
    label: Orders in the first month
    type: simple
    type_params: {measure: order_count}
    filter: "{{ TimeDimension('customer__signed_up_on', 'month') }} = {{ TimeDimension('sale__ordered_at', 'month') }}"
  - name: orders_of_first_customers
    label: Orders of the first customers
    type: simple
    type_params: {measure: order_count}
    filter: "{{ Entity('customer') }} <= 100"

  # Ratios
  - {name: average_order, label: Average order, type: ratio, type_params: {numerator: revenue, denominator: orders}}
  - {name: units_per_order, label: Units per order, type: ratio, type_params: {numerator: units_sold, denominator: orders}}
  - name: app_share
    label: App share
    type: ratio
    type_params:
      numerator: {name: orders, filter: "{{ Dimension('sale__channel') }} = 'app'", alias: app_orders}
      denominator: orders
  - name: business_orders_per_sign_up
    label: Business orders per sign-up
    type: ratio
    type_params: {numerator: orders, denominator: sign_ups}
    filter: "{{ Dimension('customer__segment') }} = 'business'"

  # Derived
  - {name: profit, label: Profit, type: derived, type_params: {expr: item_sales - cost, metrics: [item_sales, cost]}}
  - name: margin
    label: Margin
    type: derived
    type_params: {expr: "100 * cast(gain as double precision) / nullif(item_sales, 0)", metrics: [{name: profit, alias: gain}, item_sales]}
  - {name: net_revenue, label: Net revenue, type: derived, type_params: {expr: revenue - refunded, metrics: [revenue, refunded]}}
  - name: net_revenue_filled
    label: Net revenue, filled
    type: derived
    type_params: {expr: revenue - refunded_or_zero, metrics: [revenue, refunded_or_zero]}
  - name: revenue_growth
    label: Revenue growth
    type: derived
    type_params:
      expr: (revenue - last_month) * 100.0 / last_month
      metrics: [revenue, {name: revenue, alias: last_month, offset_window: 1 month}]
  - name: more_web_orders_than_a_week_ago
    label: More web orders than a week ago
    type: derived
    type_params: {expr: orders - earlier, metrics: [orders, {name: orders, alias: earlier, offset_window: 7 days}]}
    filter: "{{ Dimension('sale__channel') }} = 'web'"
  - name: average_order_a_year_ago
    label: Average order a year ago
    type: derived
    type_params: {expr: earlier, metrics: [{name: average_order, alias: earlier, offset_window: 1 year}]}
  - name: more_refunded_than_yesterday
    label: More refunded than yesterday
    type: derived
    type_params: {expr: refunded_or_zero - earlier, metrics: [refunded_or_zero, {name: refunded_or_zero, alias: earlier, offset_window: 1 day}]}

  # Cumulative
  - name: refunded_this_year
    label: Refunded this year
    type: cumulative
    type_params: {measure: {name: refund_amount, fill_nulls_with: 0}, cumulative_type_params: {grain_to_date: year, period_agg: last}}
  - name: value_28_days_change
    label: Change of the value in 28 days
    type: derived
    type_params: {expr: value_28_days - earlier, metrics: [value_28_days, {name: value_28_days, alias: earlier, offset_window: 4 weeks}]}
  - name: value_to_date
    label: Value to date
    type: cumulative
    type_params: {measure: order_value, cumulative_type_params: {period_agg: last}}
  - name: value_28_days
    label: Value in 28 days
    type: cumulative
    type_params: {measure: order_value, cumulative_type_params: {window: 28 days, period_agg: last}}
  - name: weekly_buyers
    label: Weekly buyers
    type: cumulative
    type_params: {measure: buyers, cumulative_type_params: {window: 1 week}}
  - name: app_orders_this_month
    label: App orders this month
    type: cumulative
    type_params: {measure: order_count, cumulative_type_params: {grain_to_date: month, period_agg: last}}
    filter: "{{ Dimension('sale__channel') }} = 'app'"

  # These cannot be imported.
  - name: repeat_rate
    label: Repeat rate
    type: conversion
    type_params:
      conversion_type_params: {entity: customer, base_measure: sign_ups, conversion_measure: order_count, window: 30 days}
  - name: orders_of_big_spenders
    label: Orders of big spenders
    type: simple
    type_params: {measure: order_count}
    filter: "{{ Metric('revenue', group_by=['customer']) }} > 1000"
  - name: revenue_since_month_start
    label: Revenue since the month's start
    type: derived
    type_params: {expr: revenue - at_start, metrics: [revenue, {name: revenue, alias: at_start, offset_to_grain: month}]}
  - name: mean_value_28_days
    label: Mean value in 28 days
    type: cumulative
    type_params: {measure: order_value, cumulative_type_params: {window: 28 days, period_agg: average}}
