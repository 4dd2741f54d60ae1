import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.servlet.ServletHolder;

/**
 * Iceberg's reference REST catalog, whose own launcher would listen on every interface. Its tables are in S3, and it
 * hands out the keys with each one.
 *
 * <p>Usage: java ServeCatalog.java PORT S3_ENDPOINT ACCESS_KEY SECRET
 */
public class ServeCatalog {
  public static void main(String[] args) throws Exception {
    Map<String, String> storage = Map.of(
        "s3.endpoint", args[1], "s3.access-key-id", args[2], "s3.secret-access-key", args[3],
        "s3.path-style-access", "true", "client.region", "us-east-1");
    Map<String, String> settings = new HashMap<>(storage);
    settings.putAll(Map.of(
        "type", "jdbc", "uri", "jdbc:sqlite:catalog.db", "jdbc.schema-version", "V1", "clients", "1",
        "warehouse", "s3://unused", "io-impl", "org.apache.iceberg.aws.s3.S3FileIO"));
    Catalog catalog = CatalogUtil.buildIcebergCatalog("test", settings, null);

    RESTCatalogAdapter adapter = new RESTCatalogAdapter(catalog) {
      @Override
      protected <T extends RESTResponse> T execute(
          HTTPRequest request, Class<T> type, Consumer<ErrorResponse> errors, Consumer<Map<String, String>> headers) {
        T response = super.execute(request, type, errors, headers);
        if (response instanceof LoadTableResponse table) {
          table.config().putAll(storage);
        }
        return response;
      }
    };
    ServletContextHandler handler = new ServletContextHandler(ServletContextHandler.NO_SESSIONS);
    handler.addServlet(new ServletHolder(new RESTCatalogServlet(adapter)), "/*");
    Server server = new Server(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0])));
    server.setHandler(handler);
    server.start();
    server.join();
  }
}
