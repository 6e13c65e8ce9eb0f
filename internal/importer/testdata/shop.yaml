version: 0.1.1
semantic_model:
  - name: shop
    description: A small shop.
    ai_context: {instructions: Amounts are in euros., examples: ["What were sales last month?"]}
    datasets:
      - name: purchases
        source: warehouse.public.sale
        primary_key: [number]
        description: One row for each sale.
        ai_context: {synonyms: [receipts]}
        fields:
          - {name: number, expression: id}
          - name: amount
            description: With tax.
            expression:
              dialects:
                - {dialect: SNOWFLAKE, expression: "zeroifnull(gross)"}
                - {dialect: ANSI_SQL, expression: gross}
          - {name: net, expression: gross - tax}
          - {name: sold_on, expression: day, dimension: {is_time: true}}
          - {name: size, expression: "CASE WHEN gross > 200 THEN 'large' ELSE 'small' END", dimension: {}, ai_context: {synonyms: [bracket]}}
      - name: buyers
        source: public.person
        primary_key: [id]
        fields:
          - {name: town, expression: city}
          - {name: initial, expression: {dialects: [{dialect: TABLEAU, expression: "LEFT([Name], 1)"}]}}
      - {name: recent, source: "SELECT * FROM sale WHERE day > '2024-01-01'"}
    relationships:
      - {name: bought_by, from: purchases, to: buyers, from_columns: [person_id], to_columns: [id]}
    metrics:
      - {name: sales, expression: SUM(purchases.amount), description: All that was paid., ai_context: {synonyms: [takings]}}
      - {name: sales_per_buyer, expression: "SUM(purchases.net) / NULLIF(COUNT(buyers.id), 0)"}
