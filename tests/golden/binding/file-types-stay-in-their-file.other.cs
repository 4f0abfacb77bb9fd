static class Other
{
    public static string Ask() => $"{Helper.Name} {1.Describe()}";
}

file static class Helper
{
    public const string Name = "there";
    public static string Describe(this int number) => "theirs";
}
