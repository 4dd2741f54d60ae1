select a.id as account_id, a.region, c.customer_lifetime_value as value
from {{ ref('stg_accounts') }} a
join {{ ref('customers') }} c on c.customer_id = a.id
