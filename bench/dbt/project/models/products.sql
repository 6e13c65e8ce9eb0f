select id as product_id, name, category, list_price, unit_cost
from {{ source('shop', 'products') }}
