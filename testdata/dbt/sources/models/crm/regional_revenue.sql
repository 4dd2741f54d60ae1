select region, sum(value) as revenue from {{ ref('account_value') }} group by 1
