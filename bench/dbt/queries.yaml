# Each entry is a query of Quern's. `dbt` has MetricFlow's names for its groups, where they are no periods, and its filters.
- {metrics: [revenue]}
- {metrics: [revenue, orders, buyers], by: [month]}
- {metrics: [revenue], by: [week], from: 2024-01-01, until: 2024-07-01}
- {metrics: [orders], by: [quarter, channel], dbt: {by: [sale__channel]}}
- {metrics: [revenue], by: [year, country], dbt: {by: [customer__country]}}
- {metrics: [orders], by: [discount_code, is_large], dbt: {by: [sale__discount_code, sale__is_large]}}
- {metrics: [orders], by: [generation], dbt: {by: [customer__generation]}}
- {metrics: [orders], by: [ordered_at], from: 2025-02-01, until: 2025-03-01, dbt: {by: [sale__ordered_at__day]}}
- {metrics: [ratings, mean_rating, late_orders], by: [status], dbt: {by: [sale__status]}}
- {metrics: [largest_order, fastest_delivery], by: [segment], dbt: {by: [customer__segment]}}
- {metrics: [median_order, slow_delivery], by: [channel], dbt: {by: [sale__channel]}}
- {metrics: [units_sold, item_sales], by: [category], dbt: {by: [product__category]}}
- {metrics: [units_sold], by: [country], dbt: {by: [sale__customer__country]}}
- {metrics: [revenue, units_sold, refunded], by: [channel], dbt: {by: [sale__channel]}}
- {metrics: [sign_ups, orders], by: [month]}
- {metrics: [refunded], by: [reason, country], dbt: {by: [refund__reason, sale__customer__country]}}
- {metrics: [revenue], by: [country], order: [-revenue], limit: 3, dbt: {by: [customer__country]}}
- metrics: [revenue, buyers]
  by: [month]
  where: [{field: country, op: in, value: [France, Japan]}]
  dbt: {where: ["{{ Dimension('customer__country') }} in ('France', 'Japan')"]}
- metrics: [item_sales]
  by: [product_name]
  where: [{field: channel, op: "!=", value: web}]
  from: 2025-01-01
  until: 2025-04-01
  dbt: {by: [product__product_name], where: ["{{ Dimension('sale__channel') }} <> 'web'"]}

# Filters
- {metrics: [large_direct_orders, orders], by: [channel], dbt: {by: [sale__channel]}}
- {metrics: [german_units], by: [year, category], dbt: {by: [product__category]}}
- {metrics: [orders_of_the_young]}
- {metrics: [early_orders], by: [month]}
- {metrics: [orders_in_first_month], by: [year]}
- {metrics: [orders_of_first_customers], by: [channel], dbt: {by: [sale__channel]}}

# Ratios and derived metrics
- {metrics: [average_order], by: [country], dbt: {by: [customer__country]}}
- {metrics: [units_per_order], by: [month]}
- {metrics: [app_share], by: [quarter]}
- {metrics: [app_share, orders], by: [channel], dbt: {by: [sale__channel]}}
- {metrics: [business_orders_per_sign_up], by: [country], dbt: {by: [customer__country]}}
- {metrics: [profit, margin], by: [category], dbt: {by: [product__category]}}
- {metrics: [net_revenue, revenue], by: [day, channel], from: 2023-01-01, until: 2023-03-01, dbt: {by: [sale__channel]}}
- {metrics: [net_revenue_filled], by: [day, channel], from: 2023-01-01, until: 2023-03-01, dbt: {by: [sale__channel]}}
- {metrics: [revenue_growth], by: [month]}
- {metrics: [revenue_growth], by: [month, channel], from: 2024-01-01, until: 2025-01-01, dbt: {by: [sale__channel]}}
- {metrics: [average_order_a_year_ago], by: [quarter]}
- {metrics: [more_refunded_than_yesterday], by: [day, reason], from: 2024-01-01, until: 2024-02-01, dbt: {by: [refund__reason]}}
- {metrics: [more_web_orders_than_a_week_ago], by: [month]}
- {metrics: [more_web_orders_than_a_week_ago], by: [day], from: 2024-02-01, until: 2024-04-01}

# Cumulative metrics and balances
- {metrics: [value_to_date]}
- {metrics: [value_to_date], by: [month], from: 2023-01-01, until: 2023-05-01}
- {metrics: [value_28_days], by: [day], from: 2024-02-01, until: 2024-04-01}
- {metrics: [value_28_days], by: [week, channel], from: 2024-01-01, until: 2024-04-01, dbt: {by: [sale__channel]}}
- {metrics: [weekly_buyers], by: [day], from: 2025-06-01, until: 2025-07-01}
- {metrics: [app_orders_this_month], by: [day], from: 2024-02-10, until: 2024-03-20}
# No `from`: MetricFlow would apply it to the window before the offset, and lose the first four weeks.
- {metrics: [value_28_days_change], by: [day], until: 2023-04-01}
- {metrics: [refunded_this_year], by: [quarter, reason], from: 2024-01-01, until: 2025-07-01, dbt: {by: [refund__reason]}}
- {metrics: [stock]}
- {metrics: [stock, opening_stock], by: [month]}
- {metrics: [stock], by: [week, category], from: 2024-01-01, until: 2024-04-01, dbt: {by: [product__category]}}
