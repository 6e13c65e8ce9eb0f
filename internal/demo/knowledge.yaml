description: >-
  An online shop for coffee, tea and kitchen goods. Orders run from 2023-01-01 to 2025-12-31; count
  "last month" and "last year" back from the end of the data.
glossary:
  - term: repeat customer
    meaning: A customer with two or more completed orders.
metrics:
  - name: revenue
    description: Completed orders only, before refunds. An order's lines add up to its total.
    table: order_items
    sql: sum(order_items.quantity * order_items.unit_price)
    filter: orders.status = 'completed'
    time: orders.ordered_at
    format: $,.0f
    synonyms: [sales, turnover]
  - name: orders
    description: Completed orders only.
    table: orders
    sql: count(*)
    filter: orders.status = 'completed'
    time: orders.ordered_at
    synonyms: [completed orders]
  - name: average_order_value
    formula: revenue / orders
    format: $,.2f
    synonyms: [AOV]
  - name: buyers
    description: Customers with a completed order.
    table: orders
    sql: count(DISTINCT orders.customer_id)
    filter: orders.status = 'completed'
    time: orders.ordered_at
    synonyms: [active customers]
  - name: signups
    table: customers
    sql: count(*)
    time: customers.signed_up_on
    synonyms: [new customers]
  - name: units_sold
    table: order_items
    sql: sum(order_items.quantity)
    filter: orders.status = 'completed'
    time: orders.ordered_at
    synonyms: [units]
  - name: gross_profit
    description: Revenue less what the shop paid for the goods.
    table: order_items
    sql: sum(order_items.quantity * (order_items.unit_price - products.unit_cost))
    filter: orders.status = 'completed'
    time: orders.ordered_at
    format: $,.0f
  - name: gross_margin
    formula: gross_profit / revenue
    format: .1%
  - name: refunded_orders
    description: Counted when the order was placed.
    table: refunds
    sql: count(*)
    time: orders.ordered_at
  - name: refund_rate
    description: The share of completed orders that have a refund.
    formula: refunded_orders / orders
    format: .1%
  - name: average_rating
    description: From 1 to 5, of the orders that were rated.
    table: orders
    sql: avg(orders.rating)
    time: orders.ordered_at
    format: .2f
  - name: revenue_to_date
    formula: revenue
    window: all
    format: $,.0f
    synonyms: [cumulative revenue]
dimensions:
  - {name: country, table: customers, sql: customers.country}
  - {name: segment, table: customers, sql: customers.segment, synonyms: [customer segment]}
  - {name: channel, table: orders, sql: orders.channel, synonyms: [sales channel]}
  - {name: discount_code, table: orders, sql: orders.discount_code}
  - {name: category, table: products, sql: products.category, synonyms: [product category]}
  - {name: product, table: products, sql: products.name}
verified:
  - question: What was the revenue of each quarter?
    plan:
      steps:
        - name: found
          kind: sql
          purpose: Revenue by quarter
          code: SELECT date_trunc('quarter', ordered_at)::date AS quarter, sum(total) AS revenue FROM orders WHERE status = 'completed' GROUP BY 1 ORDER BY 1
      answer: Revenue went from {{found.revenue|$,.0f}} in {{found.quarter|Q%q %Y}} to {{found.revenue[-1]|$,.0f}} in {{found.quarter[-1]|Q%q %Y}}.
      chart: {step: found, mark: bar, x: quarter, y: revenue}
  - question: Who are the ten customers who spent the most?
    plan:
      steps:
        - name: found
          kind: sql
          purpose: The ten customers who spent the most
          code: SELECT c.id, c.name, sum(o.total) AS spent FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.status = 'completed' GROUP BY c.id ORDER BY spent DESC LIMIT 10
      answer: The table lists them, starting with {{found.name}}, who spent {{found.spent|$,.0f}}.
      chart: {step: found, mark: bar, x: name, y: spent}
  - question: Which weekday has the most orders?
    plan:
      steps:
        - name: found
          kind: sql
          purpose: Completed orders by weekday
          code: SELECT to_char(ordered_at, 'FMDay') AS weekday, count(*) AS orders FROM orders WHERE status = 'completed' GROUP BY 1 ORDER BY 2 DESC
      answer: "{{found.weekday}} has the most completed orders: {{found.orders}}. Next is {{found.weekday[1]}}, with {{found.orders[1]}}."
      chart: {step: found, mark: bar, x: weekday, y: orders}
  - question: Do customers who used a discount code rate their orders higher?
    plan:
      steps:
        - name: rated
          kind: sql
          purpose: Mean rating with a code and without
          code: SELECT CASE WHEN discount_code IS NULL THEN 'No code' ELSE 'Code' END AS discount, round(avg(rating), 3) AS mean_rating, stddev(rating)::float AS deviation, count(*) AS orders FROM orders WHERE rating IS NOT NULL GROUP BY 1 ORDER BY 1
        - name: welch
          kind: python
          purpose: Welch's t-test
          inputs: [rated]
          code: |-
            a, b = rated.itertuples()
            test = stats.ttest_ind_from_stats(a.mean_rating, a.deviation, a.orders, b.mean_rating, b.deviation, b.orders, equal_var=False)
            result = {'t': test.statistic, 'p': test.pvalue}
      answer: >-
        {{if welch.p >= 0.05}}There is no clear difference{{else if welch.t > 0}}Yes{{else}}No, lower{{end}}: orders with a code are rated
        {{rated.mean_rating[0]|.2f}} on average, and the others {{rated.mean_rating[1]|.2f}} (Welch's t-test, p = {{welch.p|.2g}}).
      chart: {step: rated, mark: bar, x: discount, y: mean_rating}
  - question: What is the gross profit of each product category?
    sql: SELECT p.category, sum(i.quantity * (i.unit_price - p.unit_cost)) AS gross_profit FROM order_items i JOIN products p ON p.id = i.product_id JOIN orders o ON o.id = i.order_id WHERE o.status = 'completed' GROUP BY 1 ORDER BY 2 DESC
  - question: Does the order total predict the rating? Fit a regression.
    plan:
      steps:
        - name: rated
          kind: sql
          purpose: Every rated order
          code: SELECT total, rating FROM orders WHERE rating IS NOT NULL
        - name: fit
          kind: python
          purpose: Regress rating on total
          inputs: [rated]
          code: |-
            m = smf.ols('rating ~ total', rated).fit()
            low, high = m.conf_int().iloc[1]
            result = {'slope': m.params.iloc[1], 'low': low, 'high': high, 'n': len(rated)}
      answer: The slope is {{fit.slope|.3g}} (95% interval {{fit.low|.3g}} to {{fit.high|.3g}}, n = {{fit.n}}).
      chart: {step: rated, mark: point, x: total, y: rating}
suggestions:
  - Top 5 countries by revenue last year
  - Why did revenue fall in March 2025?
  - What was the revenue of each quarter?
  - Who are the ten customers who spent the most?
  - Which weekday has the most orders?
  - Do customers who used a discount code rate their orders higher?
