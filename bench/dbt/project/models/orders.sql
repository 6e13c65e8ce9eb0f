-- It has the name of its source, and other rows, so a metric on the wrong schema's table gives another number.
select id as order_id, customer_id, ordered_at, channel, status, discount_code, total, delivery_days, rating
from {{ source('shop', 'orders') }}
where id % 97 <> 0
