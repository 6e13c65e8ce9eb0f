description: >-
  An online shop for coffee, tea and kitchen goods. Orders run from 2023-01-01 to 2025-12-31; count
  "last month" and "last year" back from the end of the data.
glossary:
  - term: repeat customer
    meaning: A customer with two or more completed orders.
metrics:
  - name: revenue
    description: Completed orders only, before refunds. By product, sum quantity * unit_price instead.
    sql: SELECT sum(total) FROM orders WHERE status = 'completed'
  - name: average order value
    description: Completed orders only.
    sql: SELECT avg(total) FROM orders WHERE status = 'completed'
  - name: refund rate
    description: The share of completed orders that have a refund.
    sql: SELECT count(r.order_id)::numeric / count(*) FROM orders o LEFT JOIN refunds r ON r.order_id = o.id WHERE o.status = 'completed'
verified:
  - question: What was the revenue of each quarter?
    sql: SELECT date_trunc('quarter', ordered_at)::date AS quarter, sum(total) AS revenue FROM orders WHERE status = 'completed' GROUP BY 1 ORDER BY 1
  - question: Who are the ten customers who spent the most?
    sql: SELECT c.id, c.name, sum(o.total) AS spent FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.status = 'completed' GROUP BY c.id ORDER BY spent DESC LIMIT 10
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
  - What was the revenue of each quarter?
  - Who are the ten customers who spent the most?
  - Which weekday has the most orders?
  - Do customers who used a discount code rate their orders higher?
