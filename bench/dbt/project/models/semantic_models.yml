semantic_models:
  - name: customers
    model: ref('customers')
    defaults: {agg_time_dimension: signed_up_on}
    entities: [{name: customer, type: primary, expr: customer_id}]
    dimensions:
      - {name: signed_up_on, type: time, type_params: {time_granularity: day}}
      - {name: country, type: categorical}
      - {name: segment, type: categorical}
      - {name: generation, type: categorical, expr: "case when birth_year < 1980 then 'older' else 'other' end"}
    measures:
      - {name: sign_ups, agg: count, expr: customer_id, create_metric: true}

  - name: products
    model: ref('products')
    entities: [{name: product, type: primary, expr: product_id}]
    dimensions:
      - {name: category, type: categorical}
      - {name: product_name, type: categorical, expr: name}

  - name: orders
    model: ref('orders')
    defaults: {agg_time_dimension: ordered_at}
    entities:
      - {name: sale, type: primary, expr: order_id}
      - {name: customer, type: foreign, expr: customer_id}
    dimensions:
      - {name: ordered_at, type: time, type_params: {time_granularity: day}}
      - {name: channel, type: categorical}
      - {name: status, type: categorical}
      - {name: discount_code, type: categorical}
      - {name: is_large, type: categorical, expr: total >= 200}
    measures:
      - {name: order_value, agg: sum, expr: total}
      - {name: order_count, agg: sum, expr: 1}
      - {name: buyers, agg: count_distinct, expr: customer_id, create_metric: true}
      - {name: ratings, agg: count, expr: rating, create_metric: true}
      - {name: mean_rating, agg: average, expr: rating, create_metric: true}
      - {name: largest_order, agg: max, expr: total, create_metric: true}
      - {name: fastest_delivery, agg: min, expr: delivery_days, create_metric: true}
      - {name: late_orders, agg: sum_boolean, expr: delivery_days > 7, create_metric: true}
      - {name: median_order, agg: median, expr: total, create_metric: true}
      - {name: slow_delivery, agg: percentile, expr: delivery_days, agg_params: {percentile: 0.95, use_discrete_percentile: true}, create_metric: true}

  - name: order_items
    model: ref('order_items')
    defaults: {agg_time_dimension: sold_at}
    entities:
      - {name: item, type: primary, expr: item_id}
      - {name: sale, type: foreign, expr: order_id}
      - {name: product, type: foreign, expr: product_id}
    dimensions:
      - {name: sold_at, type: time, expr: ordered_at, type_params: {time_granularity: day}}
    measures:
      - {name: units_sold, agg: sum, expr: quantity, create_metric: true}
      - {name: item_sales, agg: sum, expr: quantity * unit_price, create_metric: true}
      - {name: cost, agg: sum, create_metric: true}

  - name: refunds
    model: ref('refunds')
    defaults: {agg_time_dimension: refunded_on}
    entities:
      - {name: refund, type: primary, expr: order_id}
      - {name: sale, type: foreign, expr: order_id}
    dimensions:
      - {name: refunded_on, type: time, type_params: {time_granularity: day}}
      - {name: reason, type: categorical}
    measures:
      - {name: refund_amount, agg: sum, expr: amount}

  - name: stock_counts
    model: ref('stock_counts')
    primary_entity: stock_count
    defaults: {agg_time_dimension: counted_at}
    entities: [{name: product, type: foreign, expr: product_id}]
    dimensions:
      - {name: counted_at, type: time, type_params: {time_granularity: day}}
    measures:
      - name: stock
        agg: sum
        expr: units
        create_metric: true
        non_additive_dimension: {name: counted_at, window_choice: max, window_groupings: [product]}
      - name: opening_stock
        agg: sum
        expr: units
        create_metric: true
        non_additive_dimension: {name: counted_at, window_choice: min}
