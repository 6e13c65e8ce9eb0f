# The first method whose pattern a question matches is the one that it asks for.
#
# roles:  the columns that it needs, each a pandas object of that name in the code, with incomplete rows dropped.
#         A "number" or a "flag" takes a column of such a type, "any" any column, and "rest" all the others.
# code:   also has `level`, such as 0.95.
# answer: <ROLE> is a column's name, <level> the level, and <p> the p-value in words.

- name: Logistic regression
  pattern: logistic|logit|odds ratio
  rows: the outcome and each predictor
  roles: [{name: outcome, takes: flag}, {name: predictors, takes: rest}]
  code: |
    if not outcome.isin([0, 1]).all():
        raise ValueError("the outcome must be true or false, or 1 or 0")
    fit = sm.Logit(outcome.astype(float), design).fit(disp=0)
    low, high = np.exp(fit.conf_int(1 - level)).T.to_numpy()
    result = pd.DataFrame({"term": design.columns, "odds_ratio": np.exp(fit.params).to_numpy(), "low": low, "high": high,
                           "p": fit.pvalues.to_numpy(), "n": len(rows)}).iloc[1:]
  answer: >-
    In a logistic regression of <outcome> on <predictors> (n = {{computed.n}}), the odds ratio for {{computed.term}} is
    {{computed.odds_ratio|.3~f}} (<level> interval {{computed.low|.3~f}} to {{computed.high|.3~f}}, <p>).{{if len computed > 1}}
    The table has the other terms.{{end}}

- name: Linear regression
  pattern: regress|\bslope\b|straight line|linear (trend|fit|model)
  rows: the outcome and each predictor
  roles: [{name: outcome, takes: number}, {name: predictors, takes: rest}]
  code: |
    fit = sm.OLS(outcome.astype(float), design).fit()
    low, high = fit.conf_int(1 - level).T.to_numpy()
    result = pd.DataFrame({"term": design.columns, "slope": fit.params.to_numpy(), "low": low, "high": high, "p": fit.pvalues.to_numpy(),
                           "intercept": fit.params.iloc[0], "r_squared": fit.rsquared, "n": len(rows)}).iloc[1:]
  answer: >-
    In a linear regression of <outcome> on <predictors> (n = {{computed.n}}, R² = {{computed.r_squared|.3f}}), the slope for
    {{computed.term}} is {{computed.slope|,.4~g}} (<level> interval {{computed.low|,.4~g}} to {{computed.high|,.4~g}},
    <p>).{{if len computed > 1}} The table has the other terms.{{end}}

- name: Spearman's rank correlation
  pattern: spearman|rank correlation
  unless: kendall
  rows: the two numbers
  roles: &pair [{name: first, takes: number}, {name: second, takes: number}]
  code: |
    test = stats.spearmanr(first.astype(float), second.astype(float))
    margin = stats.norm.ppf((1 + level) / 2) * np.sqrt((1 + test.statistic**2 / 2) / (len(rows) - 3))  # Bonett and Wright
    low, high = np.tanh(np.arctanh(test.statistic) + np.array([-margin, margin]))
    result = {"correlation": test.statistic, "low": low, "high": high, "p": test.pvalue, "n": len(rows)}
  answer: &correlation >-
    <name> between <first> and <second> is {{computed.correlation|.3f}} (<level> interval {{computed.low|.3f}} to
    {{computed.high|.3f}}, n = {{computed.n}}, <p>).

- name: Pearson's correlation
  pattern: correlat
  unless: kendall|partial|autocorrelat|matrix
  rows: the two numbers
  roles: *pair
  code: |
    test = stats.pearsonr(first.astype(float), second.astype(float))
    low, high = test.confidence_interval(level)
    result = {"correlation": test.statistic, "low": low, "high": high, "p": test.pvalue, "n": len(rows)}
  answer: *correlation

- name: Welch's t-test
  pattern: \bt[- ]test|welch
  unless: student|pooled|equal variance|one[- ]sample
  rows: the measured number, and a column that tells the two groups apart
  roles: &grouped [{name: measure, takes: number}, {name: group, takes: any}]
  groups: two
  code: |
    test = stats.ttest_ind(*samples, equal_var=False)
    low, high = test.confidence_interval(level)
    result = {"first": names[0], "first_mean": samples[0].mean(), "second": names[1], "second_mean": samples[1].mean(),
              "low": low, "high": high, "t": test.statistic, "p": test.pvalue, "n": len(rows)}
  answer: >-
    The mean of <measure> is {{computed.first_mean}} for {{computed.first}}, and {{computed.second_mean}} for {{computed.second}}.
    The difference is <verdict> (<name>, two-sided: t = {{computed.t|.3f}}, <p>, n = {{computed.n}}; <level> interval
    {{computed.low}} to {{computed.high}}).

- name: The Mann-Whitney test
  pattern: mann.whitney|rank.sum
  rows: the measured number, and a column that tells the two groups apart
  roles: *grouped
  groups: two
  code: |
    test = stats.mannwhitneyu(*samples)
    result = {"statistic": test.statistic, "p": test.pvalue, "groups": len(names), "n": len(rows)}
  answer: &compared >-
    <name> of <measure> by <group> gives a statistic of {{computed.statistic}} (<p>, n = {{computed.n}} in {{computed.groups}}
    groups). The difference is <verdict>.

- name: The Kolmogorov-Smirnov test
  pattern: kolmogorov|\bks[- ](test|statistic)
  unless: normal|one[- ]sample
  rows: the measured number, and a column that tells the two groups apart
  roles: *grouped
  groups: two
  code: |
    test = stats.ks_2samp(*samples)
    result = {"statistic": test.statistic, "p": test.pvalue, "groups": len(names), "n": len(rows)}
  answer: *compared

- name: The Kruskal-Wallis test
  pattern: kruskal
  rows: the measured number and its group
  roles: *grouped
  groups: several
  code: |
    test = stats.kruskal(*samples)
    result = {"statistic": test.statistic, "p": test.pvalue, "groups": len(names), "n": len(rows)}
  answer: *compared

- name: A one-way ANOVA
  pattern: anova|analysis of variance
  unless: two[- ]way|repeated
  rows: the measured number and its group
  roles: *grouped
  groups: several
  code: |
    test = stats.f_oneway(*samples)
    result = {"statistic": test.statistic, "p": test.pvalue, "groups": len(names), "n": len(rows)}
  answer: *compared

- name: The chi-squared test
  pattern: chi.?squared?|χ²
  unless: goodness
  rows: the two categories
  roles: [{name: first, takes: any}, {name: second, takes: any}]
  code: |
    counts = pd.crosstab(first, second)
    if min(counts.shape) < 2 or max(counts.shape) > 100:
        raise ValueError("each of the two columns must hold from 2 to 100 categories")
    test = stats.chi2_contingency(counts, correction=False)
    result = {"statistic": test.statistic, "degrees_of_freedom": test.dof, "p": test.pvalue, "n": len(rows)}
  answer: >-
    <name> of <first> against <second> gives a statistic of {{computed.statistic}} (df = {{computed.degrees_of_freedom}}, <p>,
    n = {{computed.n}}). Their association is <verdict>.

- name: The shape of the distribution
  pattern: skew|kurtosis
  rows: the measured number
  roles: [{name: measure, takes: number}]
  code: |
    result = {"skewness": measure.astype(float).skew(), "excess_kurtosis": measure.astype(float).kurt(), "n": len(rows)}
  answer: >-
    The skewness of <measure> is {{computed.skewness|.3f}}, and its excess kurtosis {{computed.excess_kurtosis|.3f}}
    (n = {{computed.n}}).

- name: A confidence interval
  pattern: (confidence|wilson|\d ?%) interval
  unless: median|percentile|bootstrap|difference|exact|clopper
  rows: the measured column
  roles: [{name: measure, takes: flag}]
  code: |
    values = measure.astype(float)
    if values.isin([0, 1]).all():
        kind, (low, high) = "Wilson", sm.stats.proportion_confint(values.sum(), len(values), 1 - level, "wilson")
    else:
        kind, (low, high) = "t", stats.t.interval(level, len(values) - 1, values.mean(), values.sem())
    result = {"mean": values.mean(), "low": low, "high": high, "interval": kind, "n": len(rows)}
  answer: >-
    The mean of <measure> is {{computed.mean}} (<level> {{computed.interval}} interval {{computed.low}} to {{computed.high}},
    n = {{computed.n}}).
