name: analytics
profile: analytics
