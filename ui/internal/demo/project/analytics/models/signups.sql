{{ config(materialized='table') }}
select signed_on, count(*) as accounts from {{ ref('stg_accounts') }} group by 1
