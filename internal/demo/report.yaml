name: sales
title: Sales report
description: Completed orders, compared with the same days a year earlier. The shop's data runs from 2023 to 2025.
parameters:
  - {name: from, type: date, default: "2025-01-01"}
  - {name: until, type: date, default: "2026-01-01"}
  - {name: country, type: text, default: null}
parts:
  - name: sales-at-a-glance
    title: Sales at a glance
    width: 12
    plan:
      steps:
        - name: totals
          kind: metrics
          purpose: The period's main figures, and those of a year earlier
          query:
            <<: &filtered {from: ":from", until: ":until", where: [{field: country, op: "=", value: ":country"}]}
            metrics: [revenue, orders, average_order_value, gross_margin, refund_rate]
            compare: previous_year
      answer: >-
        {{if totals.revenue > 0}}Revenue was {{totals.revenue|$,.0f}} from {{totals.orders}} orders{{if totals.revenue > totals.revenue_before}},
        up from {{totals.revenue_before|$,.0f}} a year earlier{{else if totals.revenue < totals.revenue_before}},
        down from {{totals.revenue_before|$,.0f}} a year earlier{{end}}.{{else}}Nothing was sold.{{end}}
      show:
        - kind: tiles
          step: totals
          tiles:
            - {label: Revenue, value: revenue, before: revenue_before, format: "$,.0f", better: higher}
            - {label: Orders, value: orders, before: orders_before, better: higher}
            - {label: Average order, value: average_order_value, before: average_order_value_before, format: "$,.2f", better: higher}
            - {label: Gross margin, value: gross_margin, before: gross_margin_before, format: .1%, better: higher}
            - {label: Refund rate, value: refund_rate, before: refund_rate_before, format: .1%, better: lower}

  - name: sales-by-month
    title: Revenue by month
    width: 6
    plan:
      steps:
        - name: months
          kind: metrics
          purpose: Revenue in each month, and a year earlier
          query: {<<: *filtered, metrics: [revenue], by: [month], compare: previous_year}
      answer: >-
        {{if len months > 0}}{{months.month[-1]|%B %Y}} brought in {{months.revenue[-1]|$,.0f}}.{{else}}Nothing was sold.{{end}}
      show:
        - {kind: chart, step: months, mark: bar, x: month, y: revenue, target: revenue_before, format: "$,.0f", title: Revenue by month}

  - name: sales-by-category
    title: Revenue by category
    width: 6
    plan:
      steps:
        - name: categories
          kind: metrics
          purpose: Revenue of each category, and a year earlier
          query: {<<: *filtered, metrics: [revenue], by: [category], compare: previous_year, order: [-revenue]}
      answer: >-
        {{if len categories > 0}}{{categories.category}} leads with {{categories.revenue|$,.0f}}.{{else}}Nothing was sold.{{end}}
      show:
        - {kind: chart, step: categories, mark: bar, x: category, y: revenue, target: revenue_before, format: "$,.0f", title: Revenue by category}

  - name: sales-by-channel
    title: Revenue by channel
    width: 4
    plan:
      steps:
        - name: channels
          kind: metrics
          purpose: Revenue of each channel
          query: {<<: *filtered, metrics: [revenue], by: [channel], order: [-revenue]}
      answer: >-
        {{if len channels > 0}}The {{channels.channel}} channel brought in the most, {{channels.revenue|$,.0f}}.{{else}}Nothing was sold.{{end}}
      show:
        - {kind: chart, step: channels, mark: pie, x: channel, y: revenue, format: "$,.0f", title: Revenue by channel}

  - name: best-selling-products
    title: Best-selling products
    width: 8
    plan:
      steps:
        - name: products
          kind: metrics
          purpose: The ten products with the most revenue
          query: {<<: *filtered, metrics: [revenue, units_sold, gross_margin], by: [product], order: [-revenue], limit: 10}
      answer: >-
        {{if len products > 0}}{{products.product}} sold best, at {{products.revenue|$,.0f}}.{{else}}Nothing was sold.{{end}}
      show:
        - {kind: table, step: products, formats: {revenue: "$,.0f", gross_margin: .1%}}
