{{ config(materialized='table') }}
select tier, sum(seats)::bigint as seats from {{ ref('stg_accounts') }} group by 1
