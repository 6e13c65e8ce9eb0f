-- A product is counted on each day that it sells, at the time of its last sale.
select product_id, max(ordered_at) as counted_at, 500 - sum(quantity) as units
from {{ ref('order_items') }}
group by product_id, cast(ordered_at as date)
