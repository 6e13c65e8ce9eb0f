select order_id, refunded_on, amount, reason
from {{ source('shop', 'refunds') }}
