- name: revenue-by-category
  title: Revenue by category
  question: Which product categories bring in the most revenue?
  plan:
    steps:
      - name: categories
        kind: sql
        purpose: Revenue and its share for each category
        code: |-
          SELECT p.category, sum(i.quantity * i.unit_price) AS revenue,
                 round(sum(i.quantity * i.unit_price) / sum(sum(i.quantity * i.unit_price)) OVER (), 4) AS share
          FROM order_items i
          JOIN products p ON p.id = i.product_id
          JOIN orders o ON o.id = i.order_id
          WHERE o.status = 'completed'
          GROUP BY 1 ORDER BY revenue DESC
    chart: {step: categories, mark: bar, x: category, y: revenue, format: "$,.0f"}
    answer: >-
      {{if categories.revenue[0] == categories.revenue[1]}}{{categories.category[:2]}} tie at {{categories.revenue|$,.0f}} each.{{else}}{{categories.category}}
      leads with {{categories.revenue|$,.0f}}, or {{categories.share|.1%}} of revenue.
      {{categories.category[1]}} follows with {{categories.revenue[1]|$,.0f}}.{{end}}

- name: monthly-review
  title: Monthly review
  question: Review last month.
  plan:
    steps:
      - name: kpi
        kind: sql
        purpose: The last month's main figures, beside the month before
        code: |-
          WITH months AS (
            SELECT date_trunc('month', ordered_at)::date AS month, sum(total) AS revenue, count(*) AS orders,
                   avg(total) AS average_order, avg(rating) AS rating
            FROM orders
            WHERE status = 'completed'
            GROUP BY 1
          )
          SELECT month, revenue, orders, average_order, rating,
                 lag(month) OVER past AS month_before, lag(revenue) OVER past AS revenue_before, lag(orders) OVER past AS orders_before,
                 lag(average_order) OVER past AS average_order_before, lag(rating) OVER past AS rating_before,
                 revenue / lag(revenue) OVER past - 1 AS growth, revenue / lag(revenue, 12) OVER past - 1 AS yearly_growth,
                 rank() OVER (ORDER BY revenue DESC) AS place
          FROM months
          WINDOW past AS (ORDER BY month)
          ORDER BY month DESC LIMIT 1
      - name: year
        kind: sql
        purpose: Revenue in the last twelve months, and a year earlier
        code: |-
          SELECT month, revenue, year_before
          FROM (
            SELECT date_trunc('month', ordered_at)::date AS month, sum(total) AS revenue,
                   lag(sum(total), 12) OVER (ORDER BY min(ordered_at)) AS year_before
            FROM orders
            WHERE status = 'completed'
            GROUP BY 1 ORDER BY 1 DESC LIMIT 12
          ) latest
          ORDER BY month
      - name: channels
        kind: sql
        purpose: Each channel's revenue, share and growth
        code: |-
          WITH latest AS (SELECT date_trunc('month', max(ordered_at)) AS month FROM orders),
          sales AS (
            SELECT channel, sum(total) FILTER (WHERE ordered_at >= month) AS revenue, sum(total) FILTER (WHERE ordered_at < month) AS month_before
            FROM orders, latest
            WHERE status = 'completed' AND ordered_at >= month - interval '1 month'
            GROUP BY 1
          )
          SELECT channel, revenue, month_before, revenue / sum(revenue) OVER () AS share, revenue / month_before - 1 AS growth
          FROM sales
          ORDER BY revenue DESC
      - name: categories
        kind: sql
        purpose: Each category's revenue, growth and margin
        code: |-
          WITH latest AS (SELECT date_trunc('month', max(ordered_at)) AS month FROM orders),
          sales AS (
            SELECT p.category, sum(i.quantity * i.unit_price) FILTER (WHERE o.ordered_at >= month) AS revenue,
                   sum(i.quantity * i.unit_price) FILTER (WHERE o.ordered_at < month) AS month_before,
                   sum(i.quantity * p.unit_cost) FILTER (WHERE o.ordered_at >= month) AS cost
            FROM order_items i
            JOIN products p ON p.id = i.product_id
            JOIN orders o ON o.id = i.order_id
            CROSS JOIN latest
            WHERE o.status = 'completed' AND o.ordered_at >= month - interval '1 month'
            GROUP BY 1
          )
          SELECT category, revenue, revenue / month_before - 1 AS growth, 1 - cost / revenue AS margin
          FROM sales
          ORDER BY growth DESC
    answer: >-
      Revenue in {{kpi.month|%B %Y}} was {{kpi.revenue|$,.0f}}{{if kpi.place == 1}}, the highest of any month{{end}}. It
      {{if kpi.growth > 0}}rose{{else if kpi.growth < 0}}fell{{else}}moved{{end}} {{abs kpi.growth|.1%}} from {{kpi.month_before|%B}}, and was
      {{abs kpi.yearly_growth|.1%}} {{if kpi.yearly_growth < 0}}lower{{else}}higher{{end}} than a year earlier.
    show:
      - kind: tiles
        step: kpi
        tiles:
          - {label: Revenue, value: revenue, before: revenue_before, format: "$,.0f", better: higher}
          - {label: Orders, value: orders, before: orders_before, better: higher}
          - {label: Average order, value: average_order, before: average_order_before, format: "$,.2f", better: higher}
          - {label: Rating, value: rating, before: rating_before, format: .2f, better: higher}
      - {kind: chart, step: year, mark: bar, x: month, y: revenue, target: year_before, format: "$,.0f", title: Revenue over the last twelve months}
      - kind: text
        text: |-
          ## Channels
          - The {{channels.channel}} channel brought in the most: {{channels.revenue|$,.0f}}, or {{channels.share|.0%}} of revenue. It {{if channels.growth < 0}}shrank{{else}}grew{{end}} by {{abs channels.growth|.1%}}.
          - The {{channels.channel[1]}} channel follows with {{channels.share[1]|.0%}}, and {{if channels.growth[1] > channels.growth[0]}}gained on it{{else}}did not gain on it{{end}}.
      - {kind: chart, step: channels, mark: bar, x: channel, y: revenue, target: month_before, format: "$,.0f", title: Revenue by channel}
      - kind: text
        text: |-
          ## Categories
          - {{if categories.growth[-1] > 0}}All {{len categories}} categories grew.{{else if categories.growth[0] <= 0}}No category grew.{{else}}Some categories grew, but not all.{{end}}
          - {{categories.category}} did best, at {{categories.growth|+.1%}}, and {{categories.category[-1]}} worst, at {{categories.growth[-1]|+.1%}}.
      - {kind: table, step: categories, formats: {revenue: "$,.0f", growth: +.1%, margin: .1%}}

- name: revenue-against-target
  title: Revenue against target
  question: Did revenue meet a target of 20% growth in each month of the last year?
  plan:
    steps:
      - name: months
        kind: sql
        purpose: Revenue in the last twelve months, and a target of 20% more than a year earlier
        code: |-
          SELECT month, revenue, target
          FROM (
            SELECT date_trunc('month', ordered_at)::date AS month, sum(total) AS revenue,
                   round(1.2 * lag(sum(total), 12) OVER (ORDER BY min(ordered_at)), 2) AS target
            FROM orders
            WHERE status = 'completed'
            GROUP BY 1 ORDER BY 1 DESC LIMIT 12
          ) latest
          ORDER BY month
      - name: year
        kind: python
        purpose: The whole year against its target, and the weakest month
        inputs: [months]
        code: |-
          gaps = months.revenue / months.target - 1
          result = {"revenue": months.revenue.sum(), "target": months.target.sum(), "gap": months.revenue.sum() / months.target.sum() - 1,
                    "months_met": (gaps >= 0).sum(), "worst_month": months.month[gaps.idxmin()], "worst_gap": gaps.min()}
    chart: {step: months, mark: bar, x: month, y: revenue, target: target, format: "$,.0f", title: Revenue against target}
    answer: >-
      Revenue met its target in {{year.months_met}} of {{len months}} months. The year's {{year.revenue|$,.0f}}
      {{if year.gap >= 0}}beat{{else}}missed{{end}} the target of {{year.target|$,.0f}} by {{abs year.gap|.1%}}.{{if year.worst_gap < 0}}
      {{year.worst_month|%B}} fell furthest short, by {{abs year.worst_gap|.1%}}.{{end}}

- name: delivery-times
  title: Delivery times by country
  question: How long do deliveries take in each country?
  plan:
    steps:
      - name: deliveries
        kind: sql
        purpose: The country and days to deliver of every completed order
        code: |-
          SELECT c.country, o.delivery_days
          FROM orders o
          JOIN customers c ON c.id = o.customer_id
          WHERE o.status = 'completed'
      - name: countries
        kind: sql
        purpose: The median and the ninth decile in each country, slowest first
        code: |-
          SELECT c.country, percentile_disc(0.5) WITHIN GROUP (ORDER BY o.delivery_days) AS median_days,
                 percentile_disc(0.9) WITHIN GROUP (ORDER BY o.delivery_days) AS ninth_decile, count(*) AS orders
          FROM orders o
          JOIN customers c ON c.id = o.customer_id
          WHERE o.status = 'completed'
          GROUP BY 1 ORDER BY median_days DESC, ninth_decile DESC, country
    chart: {step: deliveries, mark: box, x: country, y: delivery_days, sort: -y, title: Days to deliver}
    answer: >-
      {{if countries.median_days[0] > countries.median_days[1]}}{{countries.country}} waits longest{{else}}{{countries.country[:2]}} are among
      the slowest{{end}}, with a median of {{countries.median_days}} days. Nine in ten orders to {{countries.country}} arrive within
      {{countries.ninth_decile}} days. The shortest median of the {{len countries}} countries is {{countries.median_days[-1]}} days.

- name: revenue-trend
  title: Revenue trend
  question: How fast is monthly revenue growing?
  plan:
    steps:
      - &monthly
        name: monthly
        kind: sql
        purpose: Revenue by month
        code: |-
          SELECT date_trunc('month', ordered_at)::date AS month, sum(total) AS revenue
          FROM orders
          WHERE status = 'completed'
          GROUP BY 1 ORDER BY 1
      - name: trend
        kind: python
        purpose: Fit a line, allowing for the season
        inputs: [monthly]
        code: |-
          data = monthly.assign(t=range(len(monthly)), season=monthly.month.dt.month)
          fit = smf.ols("revenue ~ t + C(season)", data).fit()
          low, high = fit.conf_int().loc["t"]
          result = {"slope": fit.params["t"], "low": low, "high": high, "confidence": 0.95, "months": len(data)}
    chart: {step: monthly, mark: line, x: month, y: revenue, format: "$,.0f"}
    answer: >-
      Allowing for the season, monthly revenue {{if trend.low > 0}}grows by{{else if trend.high < 0}}shrinks by{{else}}shows no clear
      trend, moving by{{end}} {{abs trend.slope|$,.0f}} each month ({{trend.confidence|.0%}} interval
      {{trend.low|$,.0f}} to {{trend.high|$,.0f}}, over {{trend.months}} months).

- name: channel-mix
  title: Orders by channel
  question: How has the mix of sales channels changed?
  plan:
    steps:
      - name: channels
        kind: sql
        purpose: Orders by month and channel
        code: |-
          SELECT date_trunc('month', ordered_at)::date AS month, channel, count(*) AS orders
          FROM orders
          GROUP BY 1, 2 ORDER BY 1, 2
      - name: shift
        kind: python
        purpose: Each channel's share in the first and the last month
        inputs: [channels]
        code: |-
          counts = channels.pivot(index="channel", columns="month", values="orders")
          shares = counts / counts.sum()
          result = pd.DataFrame({"first": shares.iloc[:, 0], "last": shares.iloc[:, -1]})
          result = result.assign(change=result["last"] - result["first"]).sort_values("change", ascending=False)
    chart: {step: channels, mark: area, x: month, y: orders, color: channel, stack: share, title: Share of orders by channel}
    answer: >-
      {{if shift.change >= 0.01}}The {{shift.channel}} channel gained the most, from {{shift.first|.1%}} of orders in the first month
      to {{shift.last|.1%}} in the last. The {{shift.channel[-1]}} channel lost the most, from {{shift.first[-1]|.1%}}
      to {{shift.last[-1]|.1%}}.{{else}}The mix has held: no channel gained a full point of share.{{end}}

- name: order-values
  title: Spread of order values
  question: How are order values distributed?
  plan:
    steps:
      - name: totals
        kind: sql
        purpose: The value of every completed order
        code: SELECT total FROM orders WHERE status = 'completed'
      - name: spread
        kind: python
        purpose: Quartiles and skew
        inputs: [totals]
        code: |-
          lower, median, upper = totals.total.quantile([0.25, 0.5, 0.75])
          result = {"orders": len(totals), "lower_quartile": lower, "median": median, "upper_quartile": upper,
                    "mean": totals.total.mean(), "skew": stats.skew(totals.total)}
    chart: {step: totals, mark: histogram, x: total}
    answer: >-
      Of {{spread.orders}} orders, the middle half lies between {{spread.lower_quartile|$,.2f}} and
      {{spread.upper_quartile|$,.2f}}. The median is {{spread.median|$,.2f}} and the mean {{spread.mean|$,.2f}}:
      {{if spread.skew > 1}}a few large orders pull it up{{else if spread.skew < -1}}a few small orders pull it down{{else}}the spread is
      fairly even{{end}} (skew {{spread.skew|.1f}}).

- name: checkout-test
  title: A/B test of the checkout
  question: Did the one-page checkout convert better?
  plan:
    steps:
      - name: variants
        kind: sql
        purpose: Visitors and conversions for each variant
        code: |-
          SELECT variant, count(*) AS visitors, count(*) FILTER (WHERE converted) AS conversions,
                 round(avg(converted::int), 4) AS conversion_rate,
                 round(avg(converted::int) - 1.96 * sqrt(variance(converted::int) / count(*)), 4) AS low,
                 round(avg(converted::int) + 1.96 * sqrt(variance(converted::int) / count(*)), 4) AS high
          FROM checkout_test
          GROUP BY 1 ORDER BY 1
      - name: lift
        kind: python
        purpose: Test the difference of two proportions
        inputs: [variants]
        code: |-
          control, one_page = variants.itertuples()
          counts = one_page.conversions, one_page.visitors, control.conversions, control.visitors
          test = sm.stats.test_proportions_2indep(*counts)
          low, high = sm.stats.confint_proportions_2indep(*counts)
          result = {"points": 100 * test.diff, "low": 100 * low, "high": 100 * high, "confidence": 0.95,
                    "p_value": test.pvalue, "visitors": variants.visitors.sum()}
    chart: {step: variants, mark: bar, x: variant, y: conversion_rate, low: low, high: high, format: .1%, title: "Conversion, with 95% intervals"}
    answer: >-
      The one-page checkout converted {{if lift.p_value >= 0.05}}about as well as{{else if lift.points > 0}}better than{{else}}worse
      than{{end}} the control: {{variants.conversion_rate[1]|.2%}} of visitors against {{variants.conversion_rate[0]|.2%}}. The difference
      of {{lift.points|.2f}} points is {{if lift.p_value < 0.05}}significant{{else}}within chance{{end}} ({{lift.confidence|.0%}} interval
      {{lift.low|.2f}} to {{lift.high|.2f}}, p = {{lift.p_value|.2g}}, {{lift.visitors}} visitors).

- name: segment-t-test
  title: Business and consumer orders
  question: Do business customers place larger orders than consumers?
  plan:
    steps:
      - name: segments
        kind: sql
        purpose: Mean, deviation and count of order values by segment
        code: |-
          SELECT c.segment, avg(o.total)::float AS mean_order, stddev(o.total)::float AS deviation, count(*) AS orders
          FROM orders o
          JOIN customers c ON c.id = o.customer_id
          WHERE o.status = 'completed'
          GROUP BY 1 ORDER BY 1
      - name: welch
        kind: python
        purpose: Welch's t-test
        inputs: [segments]
        code: |-
          business, consumer = segments.itertuples()
          test = stats.ttest_ind_from_stats(business.mean_order, business.deviation, business.orders,
                                            consumer.mean_order, consumer.deviation, consumer.orders, equal_var=False)
          gap = business.mean_order - consumer.mean_order
          margin = stats.norm.ppf(0.975) * gap / test.statistic
          result = {"gap": gap, "low": gap - margin, "high": gap + margin, "confidence": 0.95,
                    "t": test.statistic, "orders": segments.orders.sum()}
    chart: {step: segments, mark: bar, x: segment, y: mean_order, format: "$,.0f"}
    answer: >-
      Business orders are {{if welch.low > 0}}larger{{else if welch.high < 0}}smaller{{else}}not clearly larger{{end}}: they average
      {{segments.mean_order[0]|$,.2f}} and consumers' {{segments.mean_order[1]|$,.2f}}.
      The gap is {{welch.gap|$,.2f}} ({{welch.confidence|.0%}} interval {{welch.low|$,.2f}} to {{welch.high|$,.2f}},
      Welch's t = {{welch.t|.1f}}, {{welch.orders}} orders).

- name: delivery-and-rating
  title: Delivery time and ratings
  question: How much does each day of delivery cost in ratings?
  plan:
    steps:
      - name: rated
        kind: sql
        purpose: Every rated order
        code: SELECT delivery_days, rating FROM orders WHERE rating IS NOT NULL
      - name: by_days
        kind: sql
        purpose: Mean rating by delivery time where there are enough orders, and the line through all ratings
        code: |-
          WITH line AS (SELECT regr_intercept(rating, delivery_days) AS intercept, regr_slope(rating, delivery_days) AS slope FROM orders)
          SELECT delivery_days, round(avg(rating), 2) AS mean_rating, intercept + slope * delivery_days AS fitted
          FROM orders, line
          WHERE rating IS NOT NULL
          GROUP BY delivery_days, intercept, slope HAVING count(*) >= 30 ORDER BY 1
      - name: regression
        kind: python
        purpose: Regress rating on delivery time
        inputs: [rated]
        code: |-
          fit = smf.ols("rating ~ delivery_days", rated).fit(cov_type="HC1")
          low, high = fit.conf_int().loc["delivery_days"]
          result = {"slope": fit.params["delivery_days"], "low": low, "high": high, "confidence": 0.95,
                    "r_squared": fit.rsquared, "orders": len(rated)}
    chart: {step: by_days, mark: point, x: delivery_days, y: mean_rating, fit: fitted, format: .1f, title: Rating by days to deliver}
    answer: >-
      Each further day goes with {{if regression.high < 0}}a loss of{{else if regression.low > 0}}a gain of{{else}}no clear change, at an
      estimated{{end}} {{abs regression.slope|.3f}} stars (the slope's {{regression.confidence|.0%}} interval is
      {{regression.low|.3f}} to {{regression.high|.3f}}, from {{regression.orders}} rated orders). Delivery time accounts for
      {{regression.r_squared|.0%}} of the variance in ratings.

- name: refunds-by-channel
  title: Refunds by channel
  question: Does the refund rate depend on the sales channel?
  plan:
    steps:
      - name: rates
        kind: sql
        purpose: Refund rate for each channel
        code: |-
          SELECT o.channel, count(*) AS orders, count(r.order_id) AS refunded,
                 round(count(r.order_id)::numeric / count(*), 4) AS refund_rate
          FROM orders o
          LEFT JOIN refunds r ON r.order_id = o.id
          WHERE o.status = 'completed'
          GROUP BY 1 ORDER BY refund_rate DESC
      - name: independence
        kind: python
        purpose: Chi-squared test, and an interval for the highest rate
        inputs: [rates]
        code: |-
          test = stats.chi2_contingency(np.array([rates.refunded, rates.orders - rates.refunded], dtype=float))
          low, high = sm.stats.proportion_confint(rates.refunded[0], rates.orders[0], method="wilson")
          result = {"chi_squared": test.statistic, "p_value": test.pvalue, "low": low, "high": high,
                    "confidence": 0.95, "orders": rates.orders.sum()}
    chart: {step: rates, mark: bar, x: channel, y: refund_rate, format: .1%}
    answer: >-
      {{if independence.p_value < 0.05}}It does{{else}}Not beyond chance{{end}}.
      The {{rates.channel}} channel has the highest refund rate, {{rates.refund_rate|.1%}} ({{independence.confidence|.0%}}
      interval {{independence.low|.1%}} to {{independence.high|.1%}}); the next is {{rates.refund_rate[1]|.1%}}. Over
      {{independence.orders}} orders, chi-squared is {{independence.chi_squared|.0f}} (p = {{independence.p_value|.1e}}).

- name: retention
  title: Retention by cohort
  question: How many new customers order again in the following quarters?
  plan:
    steps:
      - name: activity
        kind: sql
        purpose: The quarters in which each customer ordered
        code: |-
          SELECT DISTINCT customer_id, (extract(year FROM ordered_at) * 4 + extract(quarter FROM ordered_at) - 1)::int AS quarter
          FROM orders
          WHERE status = 'completed'
      - name: cohorts
        kind: python
        purpose: The share of each cohort that is active in each later quarter
        inputs: [activity]
        code: |-
          first = activity.groupby("customer_id").quarter.transform("min")
          activity["cohort"] = (first // 4).astype(str) + " Q" + (first % 4 + 1).astype(str)
          activity["quarters_later"] = activity.quarter - first
          active = activity.groupby(["cohort", "quarters_later"]).size()
          retained = active / active.groupby("cohort").transform("first")
          result = retained.rename("retained").reset_index().query("1 <= quarters_later <= 8")
          result = result.assign(quarters_later="+" + result.quarters_later.astype(str)).reset_index(drop=True)
      - name: next_quarter
        kind: python
        purpose: Retention after one quarter, oldest and newest cohort
        inputs: [cohorts]
        code: result = cohorts[cohorts.quarters_later == "+1"].iloc[[0, -1]].reset_index(drop=True)
    chart: {step: cohorts, mark: heatmap, x: quarters_later, y: cohort, color: retained, format: .0%, title: Customers who ordered again}
    answer: >-
      The newest cohort comes back {{if next_quarter.retained[1] > next_quarter.retained[0]}}more often than{{else if
      next_quarter.retained[1] < next_quarter.retained[0]}}less often than{{else}}as often as{{end}} the oldest.
      Of the customers who first ordered in {{next_quarter.cohort[0]}}, {{next_quarter.retained[0]|.0%}} ordered again in
      the next quarter. For {{next_quarter.cohort[1]}} it was {{next_quarter.retained[1]|.0%}}.

- name: revenue-forecast
  title: Revenue forecast
  question: What revenue should we expect over the next twelve months?
  plan:
    steps:
      - *monthly
      - name: forecast
        kind: python
        purpose: Extend a linear trend with a factor for each calendar month
        inputs: [monthly]
        code: |-
          months = pd.DataFrame({"month": pd.date_range(monthly.month.min(), periods=len(monthly) + 12, freq="MS")})
          months = months.assign(t=months.index, season=months.month.dt.month, revenue=monthly.revenue)
          past, future = months[:len(monthly)], months[len(monthly):]
          line = smf.ols("revenue ~ t", past).fit()
          past, future = past.assign(trend=line.predict(past)), future.assign(trend=line.predict(future))
          fit = smf.ols("np.log(revenue) ~ np.log(trend) + C(season)", past).fit()
          band = np.exp(fit.get_prediction(future).summary_frame(alpha=0.05))
          result = pd.DataFrame({"month": future.month.to_numpy(), "revenue": band["mean"].to_numpy(),
                                 "low": band.obs_ci_lower.to_numpy(), "high": band.obs_ci_upper.to_numpy(),
                                 "confidence": 0.95, "months_fitted": len(past)})
      - name: outlook
        kind: python
        purpose: Put the forecast after the history
        inputs: [monthly, forecast]
        code: |-
          ahead = forecast[["month", "revenue", "low", "high"]].assign(series="forecast")
          result = pd.concat([monthly.assign(series="actual"), ahead], ignore_index=True)
    chart: {step: outlook, mark: line, x: month, y: revenue, color: series, low: low, high: high, format: "$,.0f", title: Monthly revenue and its forecast}
    answer: >-
      From {{forecast.months_fitted}} months of history, expect {{forecast.revenue[0]|$,.0f}} in {{forecast.month[0]|%B %Y}}
      ({{forecast.confidence|.0%}} interval {{forecast.low[0]|$,.0f}} to {{forecast.high[0]|$,.0f}}) and
      {{forecast.revenue[11]|$,.0f}} in {{forecast.month[11]|%B %Y}} ({{forecast.low[11]|$,.0f}} to {{forecast.high[11]|$,.0f}}), which is
      {{if forecast.low[11] > monthly.revenue[-1]}}above{{else if forecast.high[11] < monthly.revenue[-1]}}below{{else}}not clearly different
      from{{end}} the {{monthly.revenue[-1]|$,.0f}} of {{monthly.month[-1]|%B %Y}}.
