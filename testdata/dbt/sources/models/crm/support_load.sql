select plan, cast(sum(minutes) as bigint) as minutes
from {{ ref('closed_tickets') }} t
join {{ ref('stg_accounts') }} a on a.id = t.account_id
group by plan
