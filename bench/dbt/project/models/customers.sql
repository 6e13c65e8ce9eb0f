-- Some customers are left out, so that some orders have none.
select id as customer_id, country, segment, signed_up_on, birth_year
from {{ source('shop', 'customers') }}
where id % 50 <> 0
