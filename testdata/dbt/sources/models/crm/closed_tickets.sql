{{ config(materialized='ephemeral') }}
select * from {{ source('crm', 'tickets') }} where status = 'closed'
