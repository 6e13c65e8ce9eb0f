sources:
  - name: shop
    schema: public
    tables: [{name: customers}, {name: products}, {name: orders}, {name: order_items}, {name: refunds}]

models:
  - name: customers
    description: One row for each customer.
    columns:
      - {name: customer_id, data_tests: [unique, not_null]}
      - {name: birth_year, description: Null when not given.}
  - name: orders
    description: One row for each order, cancelled ones too.
    columns:
      - {name: order_id, data_tests: [unique, not_null]}
      - {name: total, description: US dollars after discount.}
  - name: order_items
    columns:
      - name: product_id
        data_tests:
          - relationships: {arguments: {to: "ref('products')", field: product_id}}
  - name: days
    time_spine: {standard_granularity_column: day}
    columns: [{name: day, granularity: day}]
