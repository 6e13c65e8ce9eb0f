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
    chart: {step: categories, mark: bar, x: category, y: revenue}
    answer: >-
      {{categories.category}} leads with {{categories.revenue|$,.0f}}, or {{categories.share|.1%}} of revenue.
      {{categories.category[1]}} follows with {{categories.revenue[1]|$,.0f}}.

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
    chart: {step: monthly, mark: line, x: month, y: revenue}
    answer: >-
      Allowing for the season, monthly revenue grows by {{trend.slope|$,.0f}} each month ({{trend.confidence|.0%}} interval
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
    chart: {step: channels, mark: line, x: month, y: orders, color: channel}
    answer: >-
      The {{shift.channel}} channel gained the most, from {{shift.first|.1%}} of orders in the first month
      to {{shift.last|.1%}} in the last.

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
      {{spread.upper_quartile|$,.2f}}. The median is {{spread.median|$,.2f}} and the mean {{spread.mean|$,.2f}};
      the skew is {{spread.skew|.1f}}.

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
                 round(avg(converted::int), 4) AS conversion_rate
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
    chart: {step: variants, mark: bar, x: variant, y: conversion_rate}
    answer: >-
      The one-page checkout converted {{variants.conversion_rate[1]|.1%}} of visitors and the control
      {{variants.conversion_rate[0]|.1%}}: a difference of {{lift.points|.1f}} points ({{lift.confidence|.0%}} interval
      {{lift.low|.1f}} to {{lift.high|.1f}}, p = {{lift.p_value|.2g}}, {{lift.visitors}} visitors).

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
    chart: {step: segments, mark: bar, x: segment, y: mean_order}
    answer: >-
      Business orders average {{segments.mean_order[0]|$,.2f}} and consumers' {{segments.mean_order[1]|$,.2f}}.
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
        purpose: Mean rating by delivery time, where there are enough orders
        code: |-
          SELECT delivery_days, round(avg(rating), 2) AS mean_rating
          FROM orders
          WHERE rating IS NOT NULL
          GROUP BY 1 HAVING count(*) >= 30 ORDER BY 1
      - name: regression
        kind: python
        purpose: Regress rating on delivery time
        inputs: [rated]
        code: |-
          fit = smf.ols("rating ~ delivery_days", rated).fit(cov_type="HC1")
          low, high = fit.conf_int().loc["delivery_days"]
          result = {"slope": fit.params["delivery_days"], "low": low, "high": high, "confidence": 0.95,
                    "r_squared": fit.rsquared, "orders": len(rated)}
    chart: {step: by_days, mark: line, x: delivery_days, y: mean_rating}
    answer: >-
      Each further day goes with a change of {{regression.slope|.3f}} stars ({{regression.confidence|.0%}} interval
      {{regression.low|.3f}} to {{regression.high|.3f}}, {{regression.orders}} rated orders). Delivery time accounts for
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
    chart: {step: rates, mark: bar, x: channel, y: refund_rate}
    answer: >-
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
          result = retained.rename("retained").reset_index().query("1 <= quarters_later <= 4")
          result = result.assign(quarters_later="+" + result.quarters_later.astype(str)).reset_index(drop=True)
      - name: next_quarter
        kind: python
        purpose: Retention after one quarter, oldest and newest cohort
        inputs: [cohorts]
        code: result = cohorts[cohorts.quarters_later == "+1"].iloc[[0, -1]].reset_index(drop=True)
    chart: {step: cohorts, mark: heatmap, x: quarters_later, y: retained, color: cohort}
    answer: >-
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
          result = pd.concat([monthly.assign(series="actual"), forecast[["month", "revenue"]].assign(series="forecast")],
                             ignore_index=True)
    chart: {step: outlook, mark: line, x: month, y: revenue, color: series}
    answer: >-
      From {{forecast.months_fitted}} months of history, expect {{forecast.revenue[0]|$,.0f}} next month
      ({{forecast.confidence|.0%}} interval {{forecast.low[0]|$,.0f}} to {{forecast.high[0]|$,.0f}}) and
      {{forecast.revenue[11]|$,.0f}} in the forecast's last month ({{forecast.low[11]|$,.0f}} to {{forecast.high[11]|$,.0f}}).
