module github.com/freshet-sql/freshet

go 1.26.0

require golang.org/x/text v0.40.0
