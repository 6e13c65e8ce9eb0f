select items.order_id * 10 + items.line as item_id, items.order_id, items.product_id, orders.ordered_at,
    items.quantity, items.unit_price, items.quantity * products.unit_cost as cost
from {{ source('shop', 'order_items') }} as items
join {{ source('shop', 'orders') }} as orders on orders.id = items.order_id
join {{ source('shop', 'products') }} as products on products.id = items.product_id
